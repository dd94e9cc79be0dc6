package diskcache

import (
	"context"
	"fmt"

	"exemplar/internal/model"
)

// Scores is a model whose answers are kept on disk, a call at a time. Nothing
// that is made of them is kept, so changed code cannot be given a stale result.
type Scores struct {
	model.Source
	dir string
	// id names the weights, as they were when the source was opened.
	id string
}

// OpenScores keeps the answers of src in dir. It waits only for a source that
// has not yet said which weights it holds.
func OpenScores(ctx context.Context, src model.Source, dir string) (_ *Scores, err error) {
	info := src.Info()
	if info.ID == "" || info.Context == 0 {
		info, err = src.Check(ctx)
	}
	return &Scores{Source: src, dir: dir, id: info.ID}, err
}

// Logprobs implements model.Source.
func (s *Scores) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	return s.recall(seqs, func() ([][]float32, error) { return s.Source.Logprobs(ctx, seqs) })
}

// Embed implements model.Source.
func (s *Scores) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	return s.recall([]any{s.Info().Embedding, seqs}, func() ([][]float32, error) { return s.Source.Embed(ctx, seqs) })
}

func (s *Scores) recall(question any, ask func() ([][]float32, error)) ([][]float32, error) {
	return Memo(s.dir, []any{s.id, question}, func() ([][]float32, error) {
		answer, err := ask()
		if err == nil && s.Info().ID != s.id {
			err = fmt.Errorf("%w: it changed during the run", model.ErrNotReady)
		}
		return answer, err
	})
}
