package store

import (
	"time"

	"github.com/google/uuid"

	"exemplar/api"
	"exemplar/internal/store/queries"
)

// The types in this file are what users' databases and spools hold. A field may
// be added, but none may be renamed, removed or given another meaning.

// record is a run as one row of runs and one of pools, and as a spool file.
type record struct {
	Tenant       string
	ID           uuid.UUID
	CreatedAt    time.Time
	Ranker       string
	Model        []byte
	Title        []byte
	Examples     int32
	Selected     int32
	PromptTokens int32
	Complete     bool
	Pool         []byte
	PoolOffset   int32
	Request      []byte
	Response     []byte     // a storedReply
	Position     *uuid.UUID `json:",omitzero"`
	BodyHash     []byte     `json:",omitzero"`
	Function     []byte
	Retry        bool       `json:",omitzero"`
	RetryOf      *uuid.UUID `json:",omitzero"`
	FailedCases  int32      `json:",omitzero"`
	PoolExamples []byte
	PoolShown    []byte // a storedCase for each example
}

// row is the record as the database would return it.
func (r record) row() queries.GetRunRow {
	return queries.GetRunRow{
		CreatedAt: r.CreatedAt, PoolOffset: r.PoolOffset, Request: r.Request, Response: r.Response,
		Function: r.Function, Retry: r.Retry, RetryOf: r.RetryOf, Examples: r.PoolExamples, Shown: r.PoolShown,
	}
}

type storedReply struct {
	Ranker       string        `json:"ranker"`
	Model        string        `json:"model"`
	Prompt       string        `json:"prompt"`
	PromptTokens int           `json:"prompt_tokens"`
	Block        string        `json:"examples_block,omitzero"`
	BlockTokens  int           `json:"example_tokens,omitzero"`
	Skipped      []storedSkip  `json:"skipped,omitempty"`
	Warnings     []string      `json:"warnings,omitempty"`
	Selected     []int         `json:"selected"`
	Complete     bool          `json:"complete"`
	Degraded     string        `json:"degraded,omitzero"`
	Ranking      []storedEntry `json:"ranking"`
	Usage        struct {
		ScoredTokens   int `json:"scored_tokens"`
		CachedExamples int `json:"cached_examples"`
	} `json:"usage"`
	Timings struct {
		Total float64 `json:"total"`
		Model float64 `json:"model"`
	} `json:"timings_ms"`
}

type storedEntry struct {
	Index    int           `json:"index"`
	Score    *float64      `json:"score,omitzero"`
	Tokens   int           `json:"tokens"`
	Status   string        `json:"status"`
	Adds     []string      `json:"adds,omitzero"`
	Surprise []storedPiece `json:"surprise,omitzero"`
	Failed   bool          `json:"failed,omitzero"`
	Gave     string        `json:"gave,omitzero"`
}

type storedSkip struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

type storedPiece struct {
	Text string  `json:"text"`
	Nats float64 `json:"nats"`
}

// storedCase is the part of a ranking entry that depends on the pool alone.
// Keeping it with the pool leaves a run with little but its numbers and its prompt.
type storedCase struct {
	ID     string        `json:"id,omitzero"`
	Text   string        `json:"text"`
	Origin *storedOrigin `json:"origin,omitzero"`
}

type storedOrigin struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Kind     string `json:"kind"`
	Test     string `json:"test,omitzero"`
	TestLine int    `json:"test_line,omitzero"`
}

func (r storedReply) failedCases() (n int) {
	for _, entry := range r.Ranking {
		if entry.Failed {
			n++
		}
	}
	return n
}

// splitReply returns the cases in the order of the request.
func splitReply(in api.RankResponse) (storedReply, []storedCase) {
	reply := storedReply{
		Ranker: in.Ranker, Model: in.Model, Prompt: in.Prompt, PromptTokens: in.PromptTokens, Selected: in.Selected,
		Complete: in.Complete, Degraded: string(in.Degraded), Ranking: make([]storedEntry, len(in.Ranking)),
		Block: in.ExamplesBlock, BlockTokens: in.ExampleTokens, Warnings: in.Warnings,
	}
	for _, skip := range in.Skipped {
		reply.Skipped = append(reply.Skipped, storedSkip{Path: skip.Path, Line: skip.Line, Reason: skip.Reason})
	}
	reply.Usage.ScoredTokens, reply.Usage.CachedExamples = in.Usage.ScoredTokens, in.Usage.CachedExamples
	reply.Timings.Total, reply.Timings.Model = in.TimingsMs.Total, in.TimingsMs.Model
	cases := make([]storedCase, len(in.Ranking))
	for i, e := range in.Ranking {
		entry := storedEntry{
			Index: e.Index, Score: e.Score, Tokens: e.Tokens, Status: string(e.Status), Adds: e.Adds, Failed: e.Failed.Failed, Gave: e.Failed.Gave,
		}
		for _, piece := range e.Surprise {
			entry.Surprise = append(entry.Surprise, storedPiece{Text: piece.Text, Nats: piece.Nats})
		}
		reply.Ranking[i] = entry
		cases[e.Index] = storedCase{ID: e.ID, Text: e.Text}
		if o := e.Origin; o != nil {
			cases[e.Index].Origin = &storedOrigin{Path: o.Path, Line: o.Line, Kind: o.Kind, Test: o.Test, TestLine: o.TestLine}
		}
	}
	return reply, cases
}

func joinReply(id uuid.UUID, in storedReply, cases []storedCase) api.RankResponse {
	reply := api.RankResponse{
		RunID: id, Ranker: in.Ranker, Model: in.Model, Prompt: in.Prompt, PromptTokens: in.PromptTokens, Selected: in.Selected,
		Complete: in.Complete, Degraded: api.RankResponseDegraded(in.Degraded), Ranking: make([]api.Entry, len(in.Ranking)),
		Usage:         api.Usage{ScoredTokens: in.Usage.ScoredTokens, CachedExamples: in.Usage.CachedExamples},
		TimingsMs:     api.Timings{Total: in.Timings.Total, Model: in.Timings.Model},
		ExamplesBlock: in.Block, ExampleTokens: in.BlockTokens, Warnings: in.Warnings,
	}
	for _, skip := range in.Skipped {
		reply.Skipped = append(reply.Skipped, api.Skip{Path: skip.Path, Line: skip.Line, Reason: skip.Reason})
	}
	for i, e := range in.Ranking {
		c := cases[e.Index]
		entry := api.Entry{
			Index: e.Index, ID: c.ID, Text: c.Text, Score: e.Score, Tokens: e.Tokens, Status: api.EntryStatus(e.Status), Adds: e.Adds,
			Failed: api.Outcome{Failed: e.Failed, Gave: e.Gave},
		}
		if o := c.Origin; o != nil {
			entry.Origin = &api.Origin{Path: o.Path, Line: o.Line, Kind: o.Kind, Test: o.Test, TestLine: o.TestLine}
		}
		for _, piece := range e.Surprise {
			entry.Surprise = append(entry.Surprise, api.Piece{Text: piece.Text, Nats: piece.Nats})
		}
		reply.Ranking[i] = entry
	}
	return reply
}
