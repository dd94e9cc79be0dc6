// Package embedded scores text with a small model in this process.
//
// It does one thing: a teacher-forced pass over a tree of tokens, in which a
// prefix that sequences share is computed once. It never generates text.
package embedded

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/hub"
	"exemplar/internal/model/tokenizer"
)

// DefaultModel is loaded at defaultRevision, unless another is named.
const (
	DefaultModel    = "HuggingFaceTB/SmolLM2-135M-Instruct"
	defaultRevision = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
)

// Scorer is a model.Source.
type Scorer struct {
	info      model.Info
	tokenizer *tokenizer.Tokenizer
	machine   *machine
}

// Open loads a Llama or Qwen2 model from a folder, "owner/name" or
// "owner/name@revision"; the empty name is DefaultModel. Files that are not on
// disk yet are downloaded, with a bar on progress unless that is nil.
func Open(ctx context.Context, name string, progress io.Writer) (*Scorer, error) {
	if name == "" || name == DefaultModel {
		name = DefaultModel + "@" + defaultRevision
	}
	repo, err := hub.Open(name, progress)
	if err != nil {
		return nil, err
	}
	// The small files come first, so that a refusal costs no large download.
	path, err := repo.File(ctx, "config.json")
	if err != nil {
		return nil, err
	}
	c, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	if path, err = repo.File(ctx, "tokenizer.json"); err != nil {
		return nil, err
	}
	tok, err := tokenizer.Load(path)
	if err != nil {
		return nil, err
	}
	if tok.Size() > c.Vocabulary {
		return nil, fmt.Errorf("the tokenizer has %d tokens, but the model only %d", tok.Size(), c.Vocabulary)
	}
	w, err := loadWeights(ctx, repo, c)
	if err != nil {
		return nil, err
	}

	id := c.Type + "-" + w.fingerprint
	return &Scorer{
		info: model.Info{
			Name: repo.Name, Kind: "embedded", ID: id,
			Context:   c.Context - 1, // Embed appends a token
			Embedding: fmt.Sprintf("embedded %s, layer %d of %d", id, c.Layers/2, c.Layers),
		},
		tokenizer: tok,
		machine:   newMachine(c, w, &kernel.Available()[0]),
	}, nil
}

// Info implements model.Source.
func (s *Scorer) Info() model.Info { return s.info }

// Check implements model.Source. A loaded model is always ready.
func (s *Scorer) Check(context.Context) (model.Info, error) { return s.info, nil }

// Tokenize implements model.Source.
func (s *Scorer) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	return s.tokenizer.EncodeAll(ctx, texts)
}

// Spell implements model.Source.
func (s *Scorer) Spell(_ context.Context, tokens []model.Token) ([]string, error) {
	pieces := make([]string, len(tokens))
	for i, token := range tokens {
		pieces[i] = s.tokenizer.Spell(token)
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
	t := newTree(inputs)
	queries := t.queries(seqs)
	answers, done := make([]float32, len(queries)), 0
	err := s.machine.run(ctx, t, s.machine.c.Layers, func(tiles []*tile, start int) error {
		n, err := s.machine.answer(ctx, tiles, start, queries[done:], answers[done:])
		done += n
		return err
	})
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
// token appended to each sequence, and computes no layer above that.
func (s *Scorer) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	c := s.machine.c
	inputs := make([][]model.Token, len(seqs))
	for i, tokens := range seqs {
		if err := s.validate(tokens); err != nil {
			return nil, err
		}
		inputs[i] = append(slices.Clip(tokens), model.Token(c.EOS))
	}
	t := newTree(inputs)
	out := make([][]float32, len(seqs))
	err := s.machine.run(ctx, t, c.Layers/2, func(tiles []*tile, start int) error {
		for i, end := range t.ends {
			if at := int(end) - start; at >= 0 && at < len(tiles)*lanes {
				out[i] = make([]float32, c.Hidden)
				for j := range out[i] {
					out[i][j] = tiles[at/lanes].state[j][at%lanes]
				}
				if err := finite(out[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return out, err
}

func (s *Scorer) validate(tokens []model.Token) error {
	if len(tokens) == 0 || len(tokens) > s.info.Context {
		return fmt.Errorf("a sequence has %d tokens, but the model takes 1 to %d", len(tokens), s.info.Context)
	}
	if slices.Min(tokens) < 0 || int(slices.Max(tokens)) >= s.machine.c.Vocabulary {
		return fmt.Errorf("a token lies outside the vocabulary of %d", s.machine.c.Vocabulary)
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
