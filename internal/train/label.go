// Package train turns problems into a network for the `mlp` ranker. It labels
// each case with how likely it makes the solution and how many drafts failed it,
// and fits to one of the two.
package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"exemplar/internal/model"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
)

// Labelled is a problem as the model saw it. It holds none of the code.
type Labelled struct {
	ID, Package string
	// Unsolved says that there was no solution, so that every Target is zero.
	Unsolved bool
	// Embedding names the source of the states. Where the model has no
	// embeddings it is empty, and the states are nil.
	Embedding string
	Cases     []Case
	// Skipped counts the cases that repeat another, or that do not fit the
	// model's context together with the solution.
	Skipped int
}

// Case is what the model made of one case's one-example prompt.
type Case struct {
	// Index is the case's place in the problem's pool.
	Index int
	State []float32
	// Source is the log perplexity of the prompt, by which `free` ranks, and
	// Target is that of the solution after it.
	Source, Target float64
	// Failed is the share of the problem's drafts that failed the case.
	Failed float64
}

// Label scores every case of the problem.
func Label(ctx context.Context, src model.Source, p problem.Problem) (Labelled, error) {
	info, err := reach(ctx, src)
	if err != nil {
		return Labelled{}, err
	}
	l, texts, err := outline(p)
	if err != nil {
		return Labelled{}, err
	}
	heads, solved, err := tokenize(ctx, src, texts, p.Solution)
	if err != nil {
		return Labelled{}, err
	}
	all := l.Cases
	l.Embedding, l.Cases = info.Embedding, nil
	var seqs []model.Sequence
	var kept [][]model.Token
	for i, c := range all {
		if len(heads[i]) > info.Context || !l.Unsolved && !fits(solved[i], info) {
			continue
		}
		seqs = append(seqs, model.Sequence{Tokens: heads[i], From: 1})
		if !l.Unsolved {
			seqs = append(seqs, solved[i])
		}
		kept, l.Cases = append(kept, heads[i]), append(l.Cases, c)
	}
	if l.Skipped = len(p.Pool) - len(l.Cases); len(l.Cases) == 0 {
		return l, nil
	}
	logprobs, err := src.Logprobs(ctx, seqs)
	if err != nil {
		return Labelled{}, fmt.Errorf("score the solution: %w", err)
	}
	states := make([][]float32, len(kept))
	if info.Embedding != "" {
		if states, err = src.Embed(ctx, kept); err != nil {
			return Labelled{}, fmt.Errorf("embed the prompts: %w", err)
		}
	}
	if src.Info().ID != info.ID {
		return Labelled{}, fmt.Errorf("%w: it changed during labelling", model.ErrNotReady)
	}
	for i := range l.Cases {
		c := &l.Cases[i]
		c.State = states[i]
		c.Source, logprobs = model.LogPerplexity(logprobs[0]), logprobs[1:]
		if !l.Unsolved {
			c.Target, logprobs = model.LogPerplexity(logprobs[0]), logprobs[1:]
		}
	}
	return l, nil
}

// Targets returns the log perplexity of the solution after each prompt, or NaN
// where the two do not fit the model's context.
func Targets(ctx context.Context, src model.Source, prompts []string, solution string) ([]float64, error) {
	info, err := reach(ctx, src)
	if err != nil {
		return nil, err
	}
	_, solved, err := tokenize(ctx, src, prompts, solution)
	if err != nil {
		return nil, err
	}
	var seqs []model.Sequence
	for _, seq := range solved {
		if fits(seq, info) {
			seqs = append(seqs, seq)
		}
	}
	logprobs, err := src.Logprobs(ctx, seqs)
	if err != nil {
		return nil, fmt.Errorf("score the solution: %w", err)
	}
	targets := make([]float64, len(solved))
	for i, seq := range solved {
		targets[i] = math.NaN()
		if fits(seq, info) {
			targets[i], logprobs = model.LogPerplexity(logprobs[0]), logprobs[1:]
		}
	}
	return targets, nil
}

// ErrNoEmbeddings refuses a model that gives no states to learn from.
var ErrNoEmbeddings = errors.New("the model server gives no embeddings; point --embedding-url at one that does")

// Embedding names the source of the model's states, or fails with ErrNoEmbeddings.
func Embedding(ctx context.Context, src model.Source) (string, error) {
	info, err := reach(ctx, src)
	if err == nil && info.Embedding == "" {
		err = ErrNoEmbeddings
	}
	return info.Embedding, err
}

// reach returns the model's description. It waits only for a source that has
// not been reached yet.
func reach(ctx context.Context, src model.Source) (model.Info, error) {
	if info := src.Info(); info.Context > 0 {
		return info, nil
	}
	return src.Check(ctx)
}

// outline returns all that is known of a problem without the model, and the
// one-example prompt of each of its distinct cases.
func outline(p problem.Problem) (l Labelled, prompts []string, err error) {
	l = Labelled{ID: p.ID, Package: p.Package, Unsolved: strings.TrimSpace(p.Solution) == ""}
	if l.Unsolved && len(p.Drafts) == 0 && !p.WholeSuite {
		return l, nil, errors.New("solution: is empty")
	}
	cases, err := p.Cases(p.Pool)
	if err != nil {
		return l, nil, err
	}
	b, err := prompt.New(p.Spec)
	if err != nil {
		return l, nil, err
	}
	failures, seen := p.Failures(), map[string]bool{}
	for i, c := range cases {
		if !seen[c.Key] {
			seen[c.Key] = true
			l.Cases = append(l.Cases, Case{Index: i, Failed: failures[i]})
			prompts = append(prompts, b.Render(c))
		}
	}
	return l, prompts, nil
}

// tokenize returns each prompt alone, and followed by the solution. The two
// are tokenized together, as a model meets them in training, so a token that
// spans the join counts as the solution's.
func tokenize(ctx context.Context, src model.Source, prompts []string, solution string) ([][]model.Token, []model.Sequence, error) {
	texts := make([]string, 2*len(prompts))
	for i, text := range prompts {
		texts[i], texts[len(prompts)+i] = text, text+solution
	}
	tokens, err := src.Tokenize(ctx, texts)
	if err != nil {
		return nil, nil, fmt.Errorf("tokenize: %w", err)
	}
	heads, solved := tokens[:len(prompts)], make([]model.Sequence, len(prompts))
	for i, whole := range tokens[len(prompts):] {
		solved[i] = model.Sequence{Tokens: whole, From: max(model.SharedPrefix(heads[i], whole), 1)}
	}
	return heads, solved, nil
}

func fits(seq model.Sequence, info model.Info) bool {
	return seq.From < len(seq.Tokens) && len(seq.Tokens) <= info.Context
}
