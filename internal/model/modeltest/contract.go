package modeltest

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
)

// tokenTolerance is how far one logprob may lie from the reference, in nats.
// bfloat16 moves single tokens far more than their mean; a shift by one
// position moves them by several nats.
const tokenTolerance = 0.5

// Prompts returns the first reference pool, which holds split characters and
// special-token text.
func Prompts(t testing.TB) []Expected {
	t.Helper()
	return Reference(t)[0].Expected
}

// Contract checks what every model.Source promises, against the reference
// values of the model that src holds. The first two must have Logprobs.
func Contract(t *testing.T, src model.Source, want []Expected) {
	t.Helper()
	info, err := src.Check(t.Context())
	require.NoError(t, err)
	c := contract{src: src, info: info, want: want}

	t.Run("says which model it is", c.identity)
	t.Run("tokenizes as transformers does", c.tokens)
	t.Run("spells its tokens", c.spelling)
	t.Run("scores as transformers does", c.perplexity)
	t.Run("scores from any position", c.positions)
	t.Run("takes empty batches", c.empty)
	t.Run("refuses what it cannot score", c.refusals)
	t.Run("stops when its context ends", c.cancellation)
	t.Run("embeds, or says that it cannot", c.embeddings)
}

type contract struct {
	src  model.Source
	info model.Info
	want []Expected
}

func (c contract) tokenize(t *testing.T, texts ...string) [][]model.Token {
	t.Helper()
	tokens, err := c.src.Tokenize(t.Context(), texts)
	require.NoError(t, err)
	require.Len(t, tokens, len(texts))
	return tokens
}

func (c contract) identity(t *testing.T) {
	assert.NotEmpty(t, c.info.Name)
	assert.NotEmpty(t, c.info.ID)
	assert.Contains(t, []string{"embedded", "vllm", "llamacpp", "openai"}, c.info.Kind)
	assert.Greater(t, c.info.Context, 100)

	again, err := c.src.Check(t.Context())
	require.NoError(t, err)
	assert.Equal(t, c.info, again)
	assert.Equal(t, c.info, c.src.Info())
}

func (c contract) tokens(t *testing.T) {
	var prompts []string
	for _, e := range c.want {
		prompts = append(prompts, e.Prompt)
	}
	for i, got := range c.tokenize(t, prompts...) {
		assert.Equal(t, c.want[i].Tokens, got, prompts[i])
	}

	got := c.tokenize(t, "", prompts[1], "", prompts[1])
	assert.LessOrEqual(t, len(got[0]), 1, "an empty text is at most a BOS")
	assert.ElementsMatch(t, got[0], got[2])
	assert.Equal(t, [][]model.Token{c.want[1].Tokens, c.want[1].Tokens}, [][]model.Token{got[1], got[3]})
}

func (c contract) spelling(t *testing.T) {
	for _, e := range c.want {
		tokens := c.tokenize(t, e.Prompt)[0]
		pieces, err := c.src.Spell(t.Context(), tokens)
		require.NoError(t, err)
		require.Len(t, pieces, len(tokens))
		// SentencePiece puts a space before the text.
		assert.Equal(t, e.Prompt, strings.TrimPrefix(strings.Join(pieces, ""), " "))
	}
}

func (c contract) perplexity(t *testing.T) {
	var seqs []model.Sequence
	for _, e := range c.want {
		seqs = append(seqs, model.Sequence{Tokens: e.Tokens, From: 1})
	}
	got, err := c.src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	require.Len(t, got, len(seqs))

	var worst float64
	for i, e := range c.want {
		require.Len(t, got[i], len(e.Tokens)-1)
		off := math.Abs(model.LogPerplexity(got[i]) - math.Log(e.Perplexity))
		assert.LessOrEqual(t, off, Tolerance, e.Prompt)
		worst = max(worst, off)
		if e.Logprobs != nil {
			assert.InDeltaSlice(t, e.Logprobs, got[i], tokenTolerance, e.Prompt)
		}
	}
	t.Logf("log perplexity is at most %.4f from the reference", worst)
}

func (c contract) positions(t *testing.T) {
	a, b := c.want[0], c.want[1]
	asked := []struct {
		Expected
		from, to int
	}{
		{b, len(b.Tokens) - 8, len(b.Tokens)},
		{a, len(a.Tokens) - 1, len(a.Tokens)},
		{a, 3, 9},
		{a, len(a.Tokens), len(a.Tokens)},
		{a, 1, 2},
		{a, 3, 9},
		{a, 1, 1},
		{a, 5, 12},
	}
	var seqs []model.Sequence
	for _, q := range asked {
		seqs = append(seqs, model.Sequence{Tokens: q.Tokens[:q.to], From: q.from})
	}
	got, err := c.src.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	require.Len(t, got, len(seqs))
	for i, q := range asked {
		require.Len(t, got[i], q.to-q.from)
		assert.InDeltaSlice(t, q.Logprobs[q.from-1:q.to-1], got[i], tokenTolerance, "sequence %d", i)
	}
}

func (c contract) empty(t *testing.T) {
	assert.Empty(t, c.tokenize(t))
	logprobs, err := c.src.Logprobs(t.Context(), nil)
	require.NoError(t, err)
	assert.Empty(t, logprobs)
}

func (c contract) refusals(t *testing.T) {
	tokens := c.want[0].Tokens
	for name, seq := range map[string]model.Sequence{
		"the first token":  {Tokens: tokens, From: 0},
		"past the end":     {Tokens: tokens, From: len(tokens) + 1},
		"past the context": {Tokens: slices.Repeat(tokens[1:2], c.info.Context+1), From: 1},
	} {
		_, err := c.src.Logprobs(t.Context(), []model.Sequence{seq})
		assert.Error(t, err, name)
	}
}

func (c contract) cancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.src.Logprobs(ctx, []model.Sequence{{Tokens: c.want[0].Tokens, From: 1}})
	require.ErrorIs(t, err, context.Canceled)
	_, err = c.src.Tokenize(ctx, []string{"a text that no cache holds"})
	require.ErrorIs(t, err, context.Canceled)
}

func (c contract) embeddings(t *testing.T) {
	a, b := c.want[0].Tokens[:6], c.want[1].Tokens
	got, err := c.src.Embed(t.Context(), [][]model.Token{a, b, a})
	if c.info.Embedding == "" {
		require.ErrorIs(t, err, model.ErrUpstream)
		return
	}
	require.NoError(t, err)
	require.Len(t, got, 3)
	require.Len(t, got[1], len(got[0]))
	alone, err := c.src.Embed(t.Context(), [][]model.Token{b})
	require.NoError(t, err)

	assert.Less(t, Distance(got[0], got[2]), 0.03)
	assert.Less(t, Distance(got[1], alone[0]), 0.03)
	assert.Greater(t, Distance(got[1], got[0]), 0.1)
}

// Distance is the norm of got - want, as a share of want's norm.
func Distance(want, got []float32) float64 {
	var diff, norm float64
	for i, w := range want {
		diff += float64(got[i]-w) * float64(got[i]-w)
		norm += float64(w) * float64(w)
	}
	return math.Sqrt(diff / norm)
}
