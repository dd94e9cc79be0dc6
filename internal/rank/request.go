// Package rank picks the examples that best pin a function down, within a
// token budget, and builds the prompt that shows them.
package rank

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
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
const Default = Coverage

// DefaultExampleBudget caps the examples of a request that sets no limit, in
// tokens. Most real suites fit in it whole.
const DefaultExampleBudget = 2048

// Rankers lists every ranker's name.
func Rankers() []string {
	return []string{Hybrid, Coverage, Free, MLP, Random, Shortest, Given}
}

// UsesModel reports whether a ranker asks the model for scores.
func UsesModel(ranker string) bool { return ranker == Hybrid || ranker == Free || ranker == MLP }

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
	Examples []testcase.Example
	// Notes tell of the last attempt's failures that are no example's, most important first.
	Notes []string
	// Ungrouped makes hybrid and coverage treat failed examples like any other,
	// so that an evaluation can tell what grouping them by kind is worth.
	Ungrouped bool
	// Ranker is Default when empty.
	Ranker string
	// TokenBudget caps the whole prompt, ExampleBudget its examples alone and
	// MaxExamples their count. Nil is no cap, and zero is zero.
	TokenBudget, ExampleBudget, MaxExamples *int
	// BudgetTokenizer names what tokens are counted in, and is the scorer's when empty.
	BudgetTokenizer string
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

func (r *Request) check() error {
	for field, limit := range map[string]*int{"token_budget": r.TokenBudget, "example_budget": r.ExampleBudget, "max_examples": r.MaxExamples} {
		if limit != nil && *limit < 0 {
			return invalid(field, "must not be negative")
		}
	}
	return CheckRanker(r.Ranker)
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

// picksASet reports whether the ranker chooses cases for what they add to each other.
func (r *Request) picksASet() bool { return r.Ranker == Hybrid || r.Ranker == Coverage }
