package diskcache

import (
	"context"
	"fmt"

	"exemplar/internal/model"
)

// Scores is a model whose answers are kept in Dir, a call at a time. Nothing
// that is made of them is kept, so changed code cannot be given a stale result.
type Scores struct {
	model.Source
	Dir string
}

// Logprobs implements model.Source.
func (r Scores) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	return r.recall(seqs, func() ([][]float32, error) { return r.Source.Logprobs(ctx, seqs) })
}

// Embed implements model.Source.
func (r Scores) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	return r.recall([]any{r.Info().Embedding, seqs}, func() ([][]float32, error) { return r.Source.Embed(ctx, seqs) })
}

func (r Scores) recall(question any, ask func() ([][]float32, error)) ([][]float32, error) {
	id := r.Info().ID
	return Memo(r.Dir, []any{id, question}, func() ([][]float32, error) {
		answer, err := ask()
		if err == nil && r.Info().ID != id {
			err = fmt.Errorf("%w: it changed during the run", model.ErrNotReady)
		}
		return answer, err
	})
}
