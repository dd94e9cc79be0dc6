package remote

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"

	"exemplar/internal/model"
)

const (
	// tokenCacheBytes holds the one-example prompts of some 60,000 cases.
	tokenCacheBytes = 64 << 20
	// tokenizeBytes is the text of one request to /tokenize.
	tokenizeBytes = 32 << 10
	// tokenizeCalls is how many of those one call keeps open.
	tokenizeCalls = 16
)

// samples are what two ways of tokenizing must agree on: the starts and ends of
// texts, runs of spaces and digits, split characters and special-token text.
func samples() []string {
	return []string{
		probeText,
		"f(1234567, -0.25) == [10, 200]",
		"  indented\n\n\tx  = 'it''s'  ",
		" Don't REPEAT it's\r\n",
		"\n\"\"\"Crème brûlée, 漢字 と 🚀 “quoted”.\"\"\"\n",
		"",
		"{a: b}; <|im_end|> <s>x</s><|endoftext|>",
	}
}

// serverTokenizer is one way to get token ids out of a server.
type serverTokenizer interface {
	tokenize(ctx context.Context, texts []string) ([][]model.Token, error)
	spell(ctx context.Context, tokens []model.Token) ([]string, error)
}

// vocabulary tokenizes in this process where that is proved to agree with the
// server, and else on the server, behind a cache.
type vocabulary struct {
	local  atomic.Pointer[localTokenizer]
	server serverTokenizer
	cache  *otter.Cache[string, []model.Token]
}

func newVocabulary(server serverTokenizer) *vocabulary {
	return &vocabulary{server: server, cache: otter.Must(&otter.Options[string, []model.Token]{
		MaximumWeight: tokenCacheBytes,
		Weigher:       func(text string, ids []model.Token) uint32 { return uint32(100 + len(text) + 4*len(ids)) },
	})}
}

// tokenize runs any call to the server through guard.
func (v *vocabulary) tokenize(ctx context.Context, texts []string, guard func(func() error) error) ([][]model.Token, error) {
	if local := v.local.Load(); local != nil {
		return local.tokenize(ctx, texts)
	}
	out := make([][]model.Token, len(texts))
	var missing []string
	var places []int
	for i, text := range texts {
		if ids, ok := v.cache.GetIfPresent(text); ok {
			out[i] = slices.Clone(ids)
		} else {
			missing, places = append(missing, text), append(places, i)
		}
	}
	if len(missing) == 0 {
		return out, nil
	}
	err := guard(func() error {
		found, err := v.server.tokenize(ctx, missing)
		for i, ids := range found {
			// The text may be a small part of a large request.
			v.cache.Set(strings.Clone(missing[i]), slices.Clone(ids))
			out[places[i]] = slices.Clip(ids)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (v *vocabulary) spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	if local := v.local.Load(); local != nil {
		return local.spell(ctx, tokens)
	}
	return v.server.spell(ctx, tokens)
}

// tokenizeJoined tokenizes many texts with few requests, several at once. send
// returns the ids of a group of texts, with separator between them. A text for
// which alone is true gets a request to itself.
func (c *client) tokenizeJoined(ctx context.Context, texts []string, alone func(string) bool, separator model.Token,
	send func(context.Context, []string) ([]model.Token, error),
) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(tokenizeCalls)
	size := func(i int) int {
		if alone(texts[i]) {
			return tokenizeBytes
		}
		return len(texts[i]) + 1
	}
	for _, s := range pack(len(texts), tokenizeBytes, size) {
		group.Go(func() error {
			ids, err := send(ctx, texts[s.from:s.to])
			if err != nil {
				return err
			}
			for i := s.from; i < s.to; i++ {
				end := slices.Index(ids, separator)
				switch last := i == s.to-1; {
				case last && end < 0:
					out[i] = ids
				case last || end < 0:
					return c.nonsense("%s did not keep %d texts apart", tokenizePath, s.to-s.from)
				default:
					out[i], ids = ids[:end], ids[end+1:]
				}
				if len(out[i]) == 0 && strings.ContainsFunc(texts[i], unicode.IsLetter) {
					return c.nonsense("%s returned no tokens for a text", tokenizePath)
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return out, nil
}

// leading returns what a server puts before a text's tokens: its BOS, if any.
func (c *client) leading(withSpecial, bare []model.Token) ([]model.Token, error) {
	for i := range withSpecial {
		if len(bare) > 0 && model.SharedPrefix(withSpecial[i:], bare) == len(bare) {
			return withSpecial[:i], nil
		}
	}
	return nil, c.nonsense("%s returned no tokens, or others each time, for a probe", tokenizePath)
}

func sameTokens(a, b [][]model.Token) bool {
	return slices.EqualFunc(a, b, slices.Equal)
}

// pieces remembers the bytes of the tokens seen so far.
type pieces struct {
	mu   sync.RWMutex
	byID map[model.Token]string
}

func (p *pieces) get(id model.Token) (string, bool) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	piece, ok := p.byID[id]
	return piece, ok
}

func (p *pieces) set(id model.Token, piece string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byID == nil {
		p.byID = map[model.Token]string{}
	}
	p.byID[id] = piece
}

func (p *pieces) spell(_ context.Context, tokens []model.Token) ([]string, error) {
	out := make([]string, len(tokens))
	for i, id := range tokens {
		var ok bool
		if out[i], ok = p.get(id); !ok {
			return nil, errors.New("cannot spell a token that this model's tokenizer did not make")
		}
	}
	return out, nil
}
