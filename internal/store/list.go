package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"exemplar/api"
	"exemplar/internal/store/queries"
)

// The values of a run's verdict column.
const (
	verdictNone   = "none"
	verdictPassed = "passed"
	verdictFailed = "failed"
)

// Filter picks runs. Its zero value picks them all.
type Filter struct {
	Function, Ranker string
	Passed           *bool
	// Cursor is the NextCursor of the page before.
	Cursor uuid.UUID
}

func (f Filter) verdicts() []string {
	switch {
	case f.Passed == nil:
		return []string{verdictNone, verdictPassed, verdictFailed}
	case *f.Passed:
		return []string{verdictPassed}
	}
	return []string{verdictFailed}
}

// List returns a page of up to limit runs, newest first.
func (s *Store) List(ctx context.Context, tenant string, filter Filter, limit int) (api.RunPage, error) {
	params := queries.ListRunsParams{
		Tenant: tenant, Rankers: []string{filter.Ranker}, Verdicts: filter.verdicts(),
		Before: cmp.Or(filter.Cursor, uuid.Max), RowLimit: int32(limit + 1),
	}
	if filter.Function != "" {
		params.Function = functionKey(filter.Function)
	}
	rows, err := Fetch(ctx, s, func(ctx context.Context, q *queries.Queries) (_ []queries.ListRunsRow, err error) {
		if filter.Ranker == "" {
			if params.Rankers, err = q.ListRankers(ctx, tenant); err != nil {
				return nil, err
			}
		}
		return q.ListRuns(ctx, params)
	})
	if err != nil {
		return api.RunPage{}, err
	}
	var page api.RunPage
	if len(rows) > limit {
		rows = rows[:limit]
		page.NextCursor = &rows[limit-1].Place
	}
	for _, row := range rows {
		page.Runs = append(page.Runs, summarize(row))
	}
	return page, nil
}

func summarize(r queries.ListRunsRow) api.RunSummary {
	summary := api.RunSummary{
		RunID: r.ID, CreatedAt: r.CreatedAt.UTC(), Title: text(r.Title), Function: text(r.Function),
		Ranker: r.Ranker, Model: text(r.Model), Examples: int(r.Examples), Selected: int(r.Selected),
		PromptTokens: int(r.PromptTokens), Complete: r.Complete, Retry: r.Retry, RetryOf: r.RetryOf,
	}
	if r.Verdict != verdictNone {
		summary.Passed = new(r.Verdict == verdictPassed)
	}
	return summary
}
