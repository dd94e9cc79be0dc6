package diskcache_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/diskcache"
	"exemplar/internal/model"
)

// served is a model server, which names its weights only once it has been checked.
type served struct {
	model.Source
	weights string
	info    model.Info
	calls   int
}

func (s *served) Info() model.Info { return s.info }

func (s *served) Check(context.Context) (model.Info, error) {
	s.info = model.Info{ID: s.weights, Context: 512}
	return s.info, nil
}

func (s *served) Logprobs(context.Context, []model.Sequence) ([][]float32, error) {
	s.calls++
	return [][]float32{{-1}}, nil
}

func TestAnotherProcessResumesOnTheSameWeightsOnly(t *testing.T) {
	dir := t.TempDir()
	scoresAgain := func(weights string) bool {
		src := &served{weights: weights}
		scores, err := diskcache.OpenScores(t.Context(), src, dir)
		require.NoError(t, err)
		got, err := scores.Logprobs(t.Context(), []model.Sequence{{Tokens: []model.Token{1, 2}, From: 1}})
		require.NoError(t, err)
		assert.Equal(t, [][]float32{{-1}}, got)

		src.info.ID = "swapped"
		_, err = scores.Logprobs(t.Context(), nil)
		require.ErrorIs(t, err, model.ErrNotReady)
		return src.calls > 1
	}
	assert.Equal(t, []bool{true, false, true, false}, []bool{scoresAgain("a"), scoresAgain("a"), scoresAgain("b"), scoresAgain("a")})
}
