// Package model says what Exemplar needs from a language model, and keeps one
// cache in front of every source of it.
package model

import (
	"context"
	"errors"
	"fmt"
)

// Token is an id in the model's vocabulary.
type Token = int32

// Sequence asks for the logprobs of Tokens[From:]. The first token has no
// predecessor, so From is at least 1.
type Sequence struct {
	Tokens []Token
	From   int
	// Skip is nil, or marks the Tokens whose logprobs will not be read. A source
	// may leave those zero.
	Skip []bool
}

// Skips reports whether the logprob at a position will not be read.
func (s Sequence) Skips(position int) bool { return s.Skip != nil && s.Skip[position] }

// Info describes the model behind a source.
type Info struct {
	// Name is the model as replies show it.
	Name string
	// Kind is "embedded", "vllm", "llamacpp" or "openai".
	Kind string
	// ID changes when the weights do, and is the same in the next process if they
	// have not. Cached values are kept under it.
	ID string
	// Context is the most tokens that a sequence given to Logprobs or Embed may
	// hold. It is zero until the source has been reached.
	Context int
	// Embedding names the vectors that Embed returns: the model, the kind of
	// source and the layer. Compare two with SameEmbedding. It is empty where the
	// source has no embeddings.
	Embedding string
}

// Source is a language model, in this process or on a server. Its methods are
// safe for concurrent use, take batches of any size, answer in the order asked
// and stop when their context ends. Calls take turns at the model by the
// turns.Party of their context.
type Source interface {
	// Info returns what was last learnt about the model, without waiting.
	Info() Info
	// Check confirms that the model can score now, and which one it is.
	Check(ctx context.Context) (Info, error)
	// Tokenize returns each text as the model would read it in a prompt: with a
	// BOS where the model has one, and special-token text as plain characters.
	Tokenize(ctx context.Context, texts []string) ([][]Token, error)
	// Spell returns the bytes that each token stands for; none for a BOS.
	Spell(ctx context.Context, tokens []Token) ([]string, error)
	// Logprobs returns len(Tokens)-From natural logarithms for each sequence.
	Logprobs(ctx context.Context, seqs []Sequence) ([][]float32, error)
	// Embed returns one vector for each sequence: the state at its end.
	Embed(ctx context.Context, seqs [][]Token) ([][]float32, error)
}

// Failures of a source wrap one of these, or the context's error.
var (
	// ErrNotReady means that the source has not been verified, or is being left
	// alone after repeated failures.
	ErrNotReady = errors.New("the model is not ready")
	// ErrUpstream means that a model server failed or answered nonsense.
	ErrUpstream = errors.New("the model server failed")

	// ErrBusy means that the model has too much other work to meet the context's
	// deadline. It is a context.DeadlineExceeded that came without the wait.
	ErrBusy = fmt.Errorf("the model is busy: %w", context.DeadlineExceeded)

	errSwapped = fmt.Errorf("%w: it changed models during the request; send the request again", ErrUpstream)
)

// SharedPrefix returns how many tokens a and b have in common at their start.
func SharedPrefix(a, b []Token) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// LogPerplexity is the mean negative logprob, and zero for no tokens.
func LogPerplexity(logprobs []float32) float64 {
	var sum float64
	for _, lp := range logprobs {
		sum -= float64(lp)
	}
	return sum / float64(max(len(logprobs), 1))
}
