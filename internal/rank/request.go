// Package rank picks the examples that best pin a function down, within a
// token budget, and builds the prompt that shows them.
package rank

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"exemplar/internal/prompt"
)

// The rankers, by the names that requests use.
const (
	Hybrid   = "hybrid"
	Coverage = "coverage"
	Free     = "free"
	MLP      = "mlp"
	Random   = "random"
	Shortest = "shortest"
	Given    = "given"
)

// Default is the ranker of a request that names none.
const Default = Hybrid

// DefaultMaxExamples caps a request that sets neither limit. The paper's gains
// level off here.
const DefaultMaxExamples = 6

// Rankers lists every ranker's name.
func Rankers() []string {
	return []string{Hybrid, Coverage, Free, MLP, Random, Shortest, Given}
}

// CheckRanker returns an *InvalidError unless name is a ranker's, or empty.
func CheckRanker(name string) error {
	if name != "" && !slices.Contains(Rankers(), name) {
		return invalid("ranker", "must be one of %s", strings.Join(Rankers(), ", "))
	}
	return nil
}

// Request asks for one prompt.
type Request struct {
	prompt.Spec
	Examples []Example
	// Ranker is Default when empty.
	Ranker string
	// TokenBudget caps the whole prompt and MaxExamples the count. Nil is no
	// cap, and zero is zero.
	TokenBudget, MaxExamples *int
	// Deadline is when the result is due, however much has been scored. The
	// zero time is no deadline.
	Deadline time.Time
	// Seed orders the random ranker.
	Seed int64
	// Explain asks for Entry.Surprise on the selected examples.
	Explain bool
	// Tenant owns the cached scores and the network that the request uses.
	Tenant string
}

// Example is one test case of the pool.
type Example struct {
	prompt.Example
	// ID is the caller's own name for the case.
	ID string
	// Pinned cases go into the prompt first.
	Pinned bool
	// Covers holds the caller's labels, which set rankers cover first.
	Covers []string
}

// InvalidError reports a request that is malformed.
type InvalidError struct {
	// Field is the JSON path of the cause, such as "examples[3]".
	Field  string
	Reason string
}

func (e *InvalidError) Error() string { return e.Field + ": " + e.Reason }

// ImpossibleError reports a well-formed request that no prompt can satisfy.
type ImpossibleError struct {
	// Field is the JSON path of the limit that cannot be met.
	Field  string
	Reason string
}

func (e *ImpossibleError) Error() string { return e.Field + ": " + e.Reason }

func invalid(field, format string, args ...any) error {
	return &InvalidError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

func impossible(field, format string, args ...any) error {
	return &ImpossibleError{Field: field, Reason: fmt.Sprintf(format, args...)}
}
