package diskcache

import (
	"context"
	"fmt"
	"math"

	"exemplar/internal/model"
)

const (
	// probeText is scored to tell one set of weights from another.
	probeText = "def clamp(value, low=0, high=37):\n    \"\"\"Keep a wobbly reading in range.\"\"\"\n    return sorted((low, value, high))[1]\n"
	// maxDrift is the mean difference in a probe's logprobs, in nats, that
	// batching and rounding explain.
	maxDrift = 0.02
)

// Weights returns a key for the weights that a server holds under a name, given
// their logprobs on a fixed probe. The key is the same in every process, and
// changes when the logprobs do by more than rounding.
func Weights(dir string, name any, probe []float32) (any, error) {
	for version := 0; ; version++ {
		known, err := Memo(dir, []any{"probe", name, version}, func() ([]float32, error) { return probe, nil })
		if err != nil || alike(known, probe) {
			return []any{name, known}, err
		}
	}
}

func alike(a, b []float32) bool {
	if len(a) != len(b) {
		return false
	}
	var drift float64
	for i := range a {
		drift += math.Abs(float64(a[i] - b[i]))
	}
	return drift <= maxDrift*float64(len(a))
}

// Scores is a model whose answers are kept on disk, a call at a time. Nothing
// that is made of them is kept, so changed code cannot be given a stale result.
type Scores struct {
	model.Source
	dir string
	// id is the source's when it was opened, and weights is the key for them.
	id      string
	weights any
	// served is true of a model server, whose id and token ids may be this process's own.
	served bool
}

// OpenScores keeps the answers of src in dir. It reaches a model server, to
// learn which weights it holds.
func OpenScores(ctx context.Context, src model.Source, dir string) (*Scores, error) {
	if info := src.Info(); info.Kind == "embedded" {
		return &Scores{Source: src, dir: dir, id: info.ID, weights: info.ID}, nil
	}
	info, err := src.Check(ctx)
	if err != nil {
		return nil, err
	}
	tokens, err := src.Tokenize(ctx, []string{probeText})
	if err != nil {
		return nil, fmt.Errorf("probe the model: %w", err)
	}
	probe, err := src.Logprobs(ctx, []model.Sequence{{Tokens: tokens[0][:min(len(tokens[0]), info.Context)], From: 1}})
	if err != nil {
		return nil, fmt.Errorf("probe the model: %w", err)
	}
	weights, err := Weights(dir, []string{info.Kind, info.Name}, probe[0])
	return &Scores{Source: src, dir: dir, id: info.ID, weights: weights, served: true}, err
}

// Logprobs implements model.Source.
func (s *Scores) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	var asked []any
	tokens := make([][]model.Token, len(seqs))
	for i, seq := range seqs {
		tokens[i] = seq.Tokens
		asked = append(asked, seq.From, seq.Skip)
	}
	return s.recall(ctx, asked, tokens, func() ([][]float32, error) { return s.Source.Logprobs(ctx, seqs) })
}

// Embed implements model.Source.
func (s *Scores) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	return s.recall(ctx, s.Info().Embedding, seqs, func() ([][]float32, error) { return s.Source.Embed(ctx, seqs) })
}

func (s *Scores) recall(ctx context.Context, asked any, seqs [][]model.Token, ask func() ([][]float32, error)) ([][]float32, error) {
	key := []any{s.weights, asked}
	for _, tokens := range seqs {
		if !s.served {
			key = append(key, tokens)
			continue
		}
		pieces, err := s.Spell(ctx, tokens)
		if err != nil {
			return nil, err
		}
		key = append(key, fmt.Sprintf("%q", pieces))
	}
	return Memo(s.dir, key, func() ([][]float32, error) {
		answer, err := ask()
		if err == nil && s.Info().ID != s.id {
			err = fmt.Errorf("%w: it changed during the run", model.ErrNotReady)
		}
		return answer, err
	})
}
