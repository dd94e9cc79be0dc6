// Package generator has programs written for prompts, by a server that speaks
// OpenAI's API or by anything that can read one file and write another.
package generator

import (
	"context"
	"io"
)

// Generator writes programs.
type Generator interface {
	// Open finds a mistake in the set-up before the long work, and returns the
	// generator's name.
	Open(ctx context.Context) (string, error)
	// IsChat says that prompts are instructions, and not code to continue.
	IsChat() bool
	// Write answers distinct prompts, in their order, and tells notes how far it is.
	Write(ctx context.Context, prompts []Prompt, notes io.Writer) ([]Reply, error)
}

// Prompt asks for one program.
type Prompt struct {
	// Problem is the same for all the prompts about one function.
	Problem, Text string
}

// Reply is what a generator made of a prompt.
type Reply struct {
	Text string
	// Fault is empty for a reply that can be judged.
	Fault Fault
}

// Fault says why a prompt has no program, and what to do about it. Such a
// prompt has neither passed nor failed.
type Fault string

// The faults.
const (
	TooLong Fault = "the prompt did not fit the generator's context; lower --generator-max-tokens or the budgets"
	CutOff  Fault = "the reply was cut off; raise --generator-max-tokens, which a model's reasoning counts against"
	Empty   Fault = "the reply was empty"
	Missing Fault = "--programs has no line with the prompt's id; give the flags and data that wrote the prompts"
)

func (f Fault) Error() string { return string(f) }
