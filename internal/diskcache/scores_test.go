package diskcache_test

import (
	"context"
	"crypto/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/diskcache"
	"exemplar/internal/model"
)

// served is a model server as one process sees it: its id and its token ids
// are that process's own.
type served struct {
	model.Source
	id      string
	offset  model.Token
	logprob float32
	calls   int
}

func (s *served) Info() model.Info {
	return model.Info{Name: "alias", Kind: "openai", ID: s.id, Context: 512}
}

func (s *served) Check(context.Context) (model.Info, error) { return s.Info(), nil }

func (s *served) Tokenize(_ context.Context, texts []string) ([][]model.Token, error) {
	var tokens []model.Token
	for _, r := range texts[0] {
		tokens = append(tokens, r+s.offset)
	}
	return [][]model.Token{tokens}, nil
}

func (s *served) Spell(_ context.Context, tokens []model.Token) (pieces []string, _ error) {
	for _, token := range tokens {
		pieces = append(pieces, string(token-s.offset))
	}
	return pieces, nil
}

func (s *served) Logprobs(_ context.Context, seqs []model.Sequence) ([][]float32, error) {
	s.calls++
	return [][]float32{slices.Repeat([]float32{s.logprob}, len(seqs[0].Tokens)-1)}, nil
}

func TestAnotherProcessResumesOnTheSameWeightsOnly(t *testing.T) {
	dir := t.TempDir()
	var processes model.Token
	scoresAgain := func(logprob float32) bool {
		processes++
		src := &served{id: rand.Text(), offset: processes, logprob: logprob}
		scores, err := diskcache.OpenScores(t.Context(), src, dir)
		require.NoError(t, err)
		tokens, err := scores.Tokenize(t.Context(), []string{"ab"})
		require.NoError(t, err)
		src.calls = 0
		got, err := scores.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[0], From: 1}})
		require.NoError(t, err)
		assert.InDelta(t, logprob, got[0][0], 0.02)
		return src.calls > 0
	}
	assert.True(t, scoresAgain(-1))
	assert.False(t, scoresAgain(-1.005), "rounding")
	assert.True(t, scoresAgain(-1.5), "a new checkpoint under the old alias")
	assert.False(t, scoresAgain(-1), "the first again")
}
