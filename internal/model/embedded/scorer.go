// Package embedded scores text with a small model in this process.
//
// It does one thing: a teacher-forced pass over a tree of tokens, in which a
// prefix that sequences share is computed once. It never generates text.
package embedded

import (
	"context"
	"fmt"
	"math"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

// Tokenize implements model.Source.
func (s *Scorer) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	return s.tokenizer().EncodeAll(ctx, texts)
}

// Spell implements model.Source.
func (s *Scorer) Spell(_ context.Context, tokens []model.Token) ([]string, error) {
	pieces := make([]string, len(tokens))
	for i, token := range tokens {
		pieces[i] = s.tokenizer().Spell(token)
	}
	return pieces, nil
}

// Logprobs implements model.Source.
func (s *Scorer) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	inputs := make([][]model.Token, len(seqs))
	for i, seq := range seqs {
		if err := s.validate(seq.Tokens); err != nil {
			return nil, err
		}
		if seq.From < 1 || seq.From > len(seq.Tokens) {
			return nil, fmt.Errorf("cannot score %d tokens from position %d", len(seq.Tokens), seq.From)
		}
		// Nothing is predicted from the last token.
		inputs[i] = seq.Tokens[:max(len(seq.Tokens)-1, 1)]
	}
	m, err := s.ready(ctx)
	if err != nil {
		return nil, err
	}
	t := newTree(inputs)
	queries := t.queries(seqs)
	answers, err := m.logprobs(ctx, t, queries, job{layers: s.config.Layers, precision: m.precision})
	if err != nil {
		return nil, err
	}

	out := make([][]float32, len(seqs))
	for i, seq := range seqs {
		out[i] = make([]float32, len(seq.Tokens)-seq.From)
		t.eachQuery(i, seq, func(position int, q query) {
			at, _ := slices.BinarySearchFunc(queries, q, query.compare)
			out[i][position-seq.From] = answers[at]
		})
	}
	return out, finite(answers)
}

// Embed implements model.Source. It returns the middle layer's state at an EOS
// token appended to each sequence, and computes no layer above that. It uses no
// 8-bit products, so a trained network gets the states that it was fitted to.
func (s *Scorer) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	c := s.config
	inputs := make([][]model.Token, len(seqs))
	for i, tokens := range seqs {
		if err := s.validate(tokens); err != nil {
			return nil, err
		}
		inputs[i] = append(slices.Clip(tokens), model.Token(c.EOS))
	}
	m, err := s.ready(ctx)
	if err != nil {
		return nil, err
	}
	t := newTree(inputs)
	out := make([][]float32, len(seqs))
	err = m.run(ctx, t, &job{layers: c.Layers / 2, precision: kernel.Half, read: func(p *pass) error {
		for i, end := range t.ends {
			if at := int(end) - p.start; at >= 0 && int(end) < p.end {
				out[i] = p.tiles[at/lanes].laneState(at % lanes)
				if err := finite(out[i]); err != nil {
					return err
				}
			}
		}
		return nil
	}})
	return out, err
}

func (s *Scorer) validate(tokens []model.Token) error {
	if len(tokens) == 0 || len(tokens) > s.config.longestSequence() {
		return fmt.Errorf("a sequence has %d tokens, but the model takes 1 to %d", len(tokens), s.config.longestSequence())
	}
	if slices.Min(tokens) < 0 || int(slices.Max(tokens)) >= s.config.Vocabulary {
		return fmt.Errorf("a token lies outside the vocabulary of %d", s.config.Vocabulary)
	}
	return nil
}

func finite(values []float32) error {
	for _, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return fmt.Errorf("%w: the embedded model computed %v, so its weights are damaged", model.ErrUpstream, v)
		}
	}
	return nil
}
