package rank

import (
	"time"

	"exemplar/internal/testcase"
)

// Status says what became of an example.
type Status string

// The statuses, by the names that replies use.
const (
	Selected    Status = "selected"
	NotSelected Status = "not_selected"
	// Duplicate repeats another example, which stands for both.
	Duplicate Status = "duplicate"
	// Conflict gives another output for the input of another example.
	Conflict Status = "conflict"
	// TooLong could never fit the budget or the model's context.
	TooLong Status = "too_long"
	// Unscored was not reached before a deadline, or could not be measured in an outage.
	Unscored Status = "unscored"
)

// Why a result is not complete.
const (
	CutByDeadline = "deadline"
	CutByOutage   = "model_unavailable"
)

// Result is a prompt and the reasons for it.
type Result struct {
	Ranker, Model string
	// Block is the prompt's examples alone, unescaped and unindented.
	Prompt, Block string
	// PromptTokens and ExampleTokens are the lengths of those two. They are upper
	// bounds if the result is Degraded and the tokenizer was out of reach.
	PromptTokens, ExampleTokens int
	// Selected lists request indices in the prompt's order.
	Selected []int
	// Ranking has every example once, best first.
	Ranking []Entry
	// Warnings are sentences on what a caller should know. They quote no case.
	Warnings []string
	// Degraded is CutByDeadline or CutByOutage, and empty for a complete result.
	Degraded string
	// ScoredTokens went to the model; CachedExamples did not have to.
	ScoredTokens, CachedExamples int
	// ModelTime is the time spent waiting for scores.
	ModelTime time.Duration
}

// Entry is one example's place in the ranking.
type Entry struct {
	Index    int
	ID, Text string
	Origin   testcase.Origin
	// Failed and Gave are the example's.
	Failed bool
	Gave   string
	// Score is higher for a better example, and nil where none was computed.
	Score *float64
	// Tokens is what showing the example alone would take of the budget, with its set-up.
	Tokens int
	Status Status
	// Adds names what a selected example shows that those before it do not.
	// Only the set rankers fill it in.
	Adds []string
	// Surprise is the example as the prompt shows it, token by token.
	Surprise []Piece
}

// Piece is a run of whole characters and the model's surprise at it, in nats.
type Piece struct {
	Text string
	Nats float64
}
