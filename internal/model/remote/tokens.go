package remote

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"

	"exemplar/internal/model"
	"exemplar/internal/model/hub"
	bpe "exemplar/internal/model/tokenizer"
)

const (
	tokenizePath = "/tokenize"
	// tokenCacheBytes holds the one-example prompts of some 60,000 cases.
	tokenCacheBytes = 64 << 20
	// tokenizeBytes is the text of one request to /tokenize.
	tokenizeBytes = 32 << 10
	// tokenizeCalls is how many of those one call keeps open.
	tokenizeCalls = 16
)

// samples are what two ways of tokenizing must agree on: the starts and ends of
// texts, runs of spaces and digits, split characters and special-token text. The
// first is the probe, and the last is empty.
func samples() []string {
	return []string{
		probeText,
		"f(1234567, -0.25) == [10, 200]",
		"  indented\n\n\tx  = 'it''s'  ",
		" Don't REPEAT it's\r\n",
		"\n\"\"\"Crème brûlée, 漢字 と 🚀 “quoted”.\"\"\"\n",
		"{a: b}; <|im_end|> <s>x</s><|endoftext|>",
		"",
	}
}

// localTokenizer is a tokenizer in this process.
type localTokenizer struct {
	*bpe.Tokenizer
	bos []model.Token
}

func (l *localTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	out, err := l.EncodeAll(ctx, texts)
	for i := range out {
		out[i] = slices.Insert(out[i], 0, l.bos...)
	}
	return out, err
}

func (l *localTokenizer) spell(_ context.Context, tokens []model.Token) ([]string, error) {
	out := make([]string, len(tokens))
	for i, id := range tokens {
		if !slices.Contains(l.bos, id) {
			out[i] = l.Spell(id)
		}
	}
	return out, nil
}

// loadTokenizer returns the tokenizer that the operator named, or else the
// built-in one, or nil. The served model's name may be private, and is never
// looked up.
func (s *Source) loadTokenizer(ctx context.Context) *localTokenizer {
	switch s.opts.Tokenizer {
	case ServerTokenizer:
		return nil
	case "":
		return &localTokenizer{Tokenizer: bpe.SmolLM2()}
	}
	local, err := readTokenizer(ctx, s.opts.Tokenizer)
	if err != nil {
		s.opts.Logger.Warn("--tokenizer cannot be used, so the model server counts the tokens", "reason", err.Error())
		return nil
	}
	return local
}

func readTokenizer(ctx context.Context, name string) (*localTokenizer, error) {
	repo, err := hub.Open(name, nil)
	if err != nil {
		return nil, err
	}
	path, err := repo.File(ctx, "tokenizer.json")
	if err != nil {
		return nil, err
	}
	t, bos, err := bpe.LoadServed(path)
	return &localTokenizer{t, bos}, err
}

// chooseTokenizer returns the local tokenizer if it gives the samples the tokens
// that the server did, and else the server's.
func (s *Source) chooseTokenizer(ctx context.Context, server tokenizer, want [][]model.Token) tokenizer {
	if s.local != nil {
		local := &localTokenizer{Tokenizer: s.local.Tokenizer, bos: want[len(want)-1]}
		if got, _ := local.tokenize(ctx, samples()); sameTokens(got, want) {
			return local
		}
		if s.opts.Tokenizer != "" && s.session.Load() == nil {
			s.opts.Logger.Warn("--tokenizer cuts text otherwise than the served model, so the model server counts the tokens")
		}
	}
	return &serverTokenizer{
		server: server,
		health: s.scorer.health,
		cache: otter.Must(&otter.Options[string, []model.Token]{
			MaximumWeight: tokenCacheBytes,
			Weigher:       func(text string, ids []model.Token) uint32 { return uint32(100 + len(text) + 4*len(ids)) },
		}),
	}
}

func sameTokens(a, b [][]model.Token) bool { return slices.EqualFunc(a, b, slices.Equal) }

// serverTokenizer is a server's tokenizer behind a cache.
type serverTokenizer struct {
	server tokenizer
	health *health
	cache  *otter.Cache[string, []model.Token]
}

func (t *serverTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	var missing []string
	var places []int
	for i, text := range texts {
		if ids, ok := t.cache.GetIfPresent(text); ok {
			out[i] = slices.Clone(ids)
		} else {
			missing, places = append(missing, text), append(places, i)
		}
	}
	if len(missing) == 0 {
		return out, nil
	}
	found, err := guard(ctx, t.health, missing, t.server.tokenize)
	if err != nil {
		return nil, err
	}
	for i, ids := range found {
		// The text may be a small part of a large request.
		t.cache.Set(strings.Clone(missing[i]), slices.Clone(ids))
		out[places[i]] = slices.Clip(ids)
	}
	return out, nil
}

func (t *serverTokenizer) spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	return guard(ctx, t.health, tokens, t.server.spell)
}

// tokenizeJoined tokenizes texts with several requests at once, each for at most
// maxTexts. send returns the ids of its texts, with separator between them.
func (s *server) tokenizeJoined(ctx context.Context, texts []string, maxTexts int, separator model.Token,
	send func(context.Context, []string) ([]model.Token, error),
) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	sizes := lengths(texts, func(text string) int { return len(text) + 1 })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tokenizeCalls)
	for from := 0; from < len(texts); {
		batch := nextSpan(sizes, from, tokenizeBytes, maxTexts)
		from = batch.to
		group.Go(func() error {
			ids, err := send(ctx, texts[batch.from:batch.to])
			if err != nil {
				return err
			}
			parts := split(ids, separator)
			if len(parts) != batch.to-batch.from {
				return s.nonsense("%s did not keep %d texts apart", tokenizePath, batch.to-batch.from)
			}
			copy(out[batch.from:], parts)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, text := range texts {
		if len(out[i]) == 0 && strings.ContainsFunc(text, unicode.IsLetter) {
			return nil, s.nonsense("%s returned no tokens for a text", tokenizePath)
		}
	}
	return out, nil
}

func split(ids []model.Token, separator model.Token) (parts [][]model.Token) {
	for {
		end := slices.Index(ids, separator)
		if end < 0 {
			return append(parts, ids)
		}
		parts, ids = append(parts, ids[:end]), ids[end+1:]
	}
}

// leading returns what a server puts before a text's tokens: its BOS, if any.
func (s *server) leading(withSpecial, bare []model.Token) ([]model.Token, error) {
	for i := range withSpecial {
		if len(bare) > 0 && model.SharedPrefix(withSpecial[i:], bare) == len(bare) {
			return withSpecial[:i], nil
		}
	}
	return nil, s.nonsense("%s returned no tokens, or others each time, for a probe", tokenizePath)
}

// pieces remembers the bytes of the tokens seen so far.
type pieces struct{ byID sync.Map }

func (p *pieces) get(id model.Token) (piece string, known bool) {
	value, known := p.byID.Load(id)
	piece, _ = value.(string)
	return piece, known
}

func (p *pieces) set(id model.Token, piece string) { p.byID.Store(id, piece) }

// all returns the piece of each token, and the distinct tokens that have none yet.
func (p *pieces) all(tokens []model.Token) (spelt []string, unknown []model.Token) {
	spelt = make([]string, len(tokens))
	for i, id := range tokens {
		var known bool
		if spelt[i], known = p.get(id); !known {
			unknown = append(unknown, id)
		}
	}
	slices.Sort(unknown)
	return spelt, slices.Compact(unknown)
}
