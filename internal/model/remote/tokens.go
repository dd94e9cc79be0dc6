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
	"exemplar/internal/model/tokenizer"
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

// Tokenize implements model.Source. Once the server has been reached, a local
// tokenizer and the cache of token ids keep answering while it is down.
func (s *Source) Tokenize(ctx context.Context, texts []string) (out [][]model.Token, _ error) {
	ses, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	if ses.cache == nil {
		out, err = ses.tokenize(ctx, texts)
	} else {
		out, err = s.tokenizeAtServer(ctx, ses, texts)
	}
	for i := range out {
		out[i] = slices.Insert(out[i], 0, ses.bos...)
	}
	return out, err
}

func (s *Source) tokenizeAtServer(ctx context.Context, ses *session, texts []string) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	var missing []string
	var places []int
	for i, text := range texts {
		if ids, ok := ses.cache.GetIfPresent(text); ok {
			out[i] = slices.Clone(ids)
		} else {
			missing, places = append(missing, text), append(places, i)
		}
	}
	if len(missing) == 0 {
		return out, nil
	}
	found, err := guard(ctx, s.scorer, opTokenize, missing, ses.tokenize)
	for i, ids := range found {
		// The text may be a small part of a large request.
		ses.cache.Set(strings.Clone(missing[i]), slices.Clone(ids))
		out[places[i]] = slices.Clip(ids)
	}
	return out, err
}

// Spell implements model.Source, for tokens that Tokenize has returned.
func (s *Source) Spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	ses, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	if ses.cache == nil {
		return ses.spell(ctx, tokens)
	}
	return guard(ctx, s.scorer, opTokenize, tokens, ses.spell)
}

// useLocal has a tokenizer in this process take the server's place.
func (ses *session) useLocal(local *tokenizer.Tokenizer) {
	ses.tokenize = local.EncodeAll
	ses.spell = func(_ context.Context, tokens []model.Token) ([]string, error) {
		out := make([]string, len(tokens))
		for i, id := range tokens {
			if !slices.Contains(ses.bos, id) {
				out[i] = local.Spell(id)
			}
		}
		return out, nil
	}
}

// loadTokenizer loads the one that the operator named, or else the built-in one.
// The served model's name may be private, and is never looked up.
func (s *Source) loadTokenizer(ctx context.Context) {
	switch s.opts.Tokenizer {
	case ServerTokenizer:
	case "":
		s.local = tokenizer.SmolLM2()
	default:
		var err error
		if s.local, s.localBOS, err = readTokenizer(ctx, s.opts.Tokenizer); err != nil {
			s.opts.Logger.Warn("--tokenizer cannot be used, so the model server counts the tokens", "reason", err.Error())
		}
	}
}

func readTokenizer(ctx context.Context, name string) (_ *tokenizer.Tokenizer, bos []model.Token, _ error) {
	repo, err := hub.Open(name, nil)
	if err != nil {
		return nil, nil, err
	}
	path, err := repo.File(ctx, "tokenizer.json")
	if err != nil {
		return nil, nil, err
	}
	return tokenizer.LoadServed(path)
}

// chooseTokenizer takes the local tokenizer if it agrees with the server on the
// starts and ends of texts, runs of spaces and digits, split characters and
// special-token text.
func (s *Source) chooseTokenizer(ctx context.Context, ses *session) error {
	samples := []string{
		probeText,
		"f(1234567, -0.25) == [10, 200]",
		"  indented\n\n\tx  = 'it''s'  ",
		" Don't REPEAT it's\r\n",
		"\n\"\"\"Crème brûlée, 漢字 と 🚀 “quoted”.\"\"\"\n",
		"{a: b}; <|im_end|> <s>x</s><|endoftext|>",
		"",
	}
	want, err := ses.tokenize(ctx, samples)
	if err != nil {
		return err
	}
	if s.local != nil {
		if got, err := s.local.EncodeAll(ctx, samples); err != nil || sameTokens(got, want) {
			ses.useLocal(s.local)
			return err
		}
		if s.opts.Tokenizer != "" && s.scorer.found() == nil {
			s.opts.Logger.Warn("--tokenizer cuts text otherwise than the served model, so the model server counts the tokens")
		}
	}
	ses.cache = otter.Must(&otter.Options[string, []model.Token]{
		MaximumWeight: tokenCacheBytes,
		Weigher:       func(text string, ids []model.Token) uint32 { return uint32(100 + len(text) + 4*len(ids)) },
	})
	return nil
}

func sameTokens(a, b [][]model.Token) bool { return slices.EqualFunc(a, b, slices.Equal) }

// tokenizeJoined tokenizes texts with several requests at once, each for at most
// maxTexts. send returns the ids of its texts, with separator between them.
func (s *server) tokenizeJoined(ctx context.Context, texts []string, maxTexts int, separator model.Token,
	send func(context.Context, []string) ([]model.Token, error),
) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tokenizeCalls)
	for next := 0; next < len(texts); {
		from := next
		n, _ := cut(texts[from:], func(text string) int { return len(text) + 1 }, tokenizeBytes, maxTexts)
		next += n
		group.Go(func() error {
			ids, err := send(ctx, texts[from:from+n])
			if err != nil {
				return err
			}
			parts := split(ids, separator)
			if len(parts) != n {
				return s.nonsense("%s did not keep %d texts apart", tokenizePath, n)
			}
			copy(out[from:], parts)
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

// learnBOS finds what a server puts before a text's tokens, and returns those too.
func (s *server) learnBOS(known *pieces, tokenize func(addSpecial bool) ([]model.Token, error)) (bos, bare []model.Token, err error) {
	if bare, err = tokenize(false); err != nil {
		return nil, nil, err
	}
	full, err := tokenize(true)
	for i, id := range full {
		if len(bare) > 0 && model.SharedPrefix(full[i:], bare) == len(bare) {
			return full[:i], bare, nil
		}
		known.set(id, "")
	}
	if err == nil {
		err = s.nonsense("%s returned no tokens, or others each time, for a probe", tokenizePath)
	}
	return nil, nil, err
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
