package eval

import (
	"context"
	"fmt"

	"exemplar/internal/model"
	"exemplar/internal/problem/memo"
)

// remembered keeps a source's answers on disk, a call at a time. Choices of
// examples are never kept, so a changed ranker cannot be given a stale result.
type remembered struct {
	model.Source
	dir string
}

func (r remembered) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	return r.recall(seqs, func() ([][]float32, error) { return r.Source.Logprobs(ctx, seqs) })
}

func (r remembered) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	return r.recall([]any{r.Info().Embedding, seqs}, func() ([][]float32, error) { return r.Source.Embed(ctx, seqs) })
}

func (r remembered) recall(question any, ask func() ([][]float32, error)) ([][]float32, error) {
	id := r.Info().ID
	return memo.Do(r.dir, []any{id, question}, func() ([][]float32, error) {
		answer, err := ask()
		if err == nil && r.Info().ID != id {
			err = fmt.Errorf("%w: it changed during the evaluation", model.ErrNotReady)
		}
		return answer, err
	})
}
