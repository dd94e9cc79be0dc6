package rank_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/rank"
)

// faulty is a model that is slow, down or short of context.
type faulty struct {
	instant
	perToken            time.Duration
	checkErr, tokensErr error
	context             int
}

func (f faulty) Info() model.Info {
	info := f.instant.Info()
	if f.context > 0 {
		info.Context = f.context
	}
	return info
}

func (f faulty) Check(context.Context) (model.Info, error) { return f.Info(), f.checkErr }

func (f faulty) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	if f.tokensErr != nil {
		return nil, f.tokensErr
	}
	return f.instant.Tokenize(ctx, texts)
}

func (f faulty) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	for _, seq := range seqs {
		if len(seq.Tokens) > f.Info().Context {
			return nil, model.ErrUpstream
		}
		select {
		case <-time.After(time.Duration(len(seq.Tokens)) * f.perToken):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return f.instant.Logprobs(ctx, seqs)
}

// The clock in these tests is synctest's, so they do not depend on the machine.
func TestDeadlineScoresThePromisingCasesFirst(t *testing.T) {
	src := faulty{instant: instant{realModel(t)}, perToken: time.Millisecond}
	synctest.Test(t, func(t *testing.T) {
		req := six(rank.Free, append(numbered(200), "f([-5, 5]) == 0")...)
		req.Deadline = time.Now().Add(500 * time.Millisecond)
		result := mustRank(t, engineOn(src), req)
		assert.False(t, time.Now().After(req.Deadline))
		assert.Equal(t, rank.CutByDeadline, result.Degraded)
		assert.Len(t, result.Selected, 6)
		assert.NotEqual(t, rank.Unscored, statuses(result)[200])
		assert.NotNil(t, result.Ranking[15].Score, "most of the time went into scores")
		assert.Equal(t, rank.Unscored, result.Ranking[200].Status)

		req.Deadline = time.Now().Add(time.Minute)
		assert.Empty(t, mustRank(t, engineOn(src), req).Degraded)
	})
}

func TestHungModel(t *testing.T) {
	src := faulty{instant: instant{realModel(t)}, perToken: time.Hour}
	synctest.Test(t, func(t *testing.T) {
		e, req := engineOn(src), six(rank.Hybrid, numbered(20)...)
		start := time.Now()
		assert.Equal(t, rank.CutByOutage, mustRank(t, e, req).Degraded)
		assert.Equal(t, 10*time.Second, time.Since(start))
		for _, req.Ranker = range []string{rank.Hybrid, rank.Free} {
			req.Deadline = time.Now().Add(200 * time.Millisecond)
			result := mustRank(t, e, req)
			assert.Equal(t, req.Deadline, time.Now())
			assert.Equal(t, rank.CutByDeadline, result.Degraded)
			assert.Len(t, result.Selected, 6)
		}

		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		_, err := e.Rank(ctx, six(rank.Hybrid, numbered(20)...))
		assert.ErrorIs(t, err, context.DeadlineExceeded, "a caller that has gone gets no answer")
	})
}

func TestModelDown(t *testing.T) {
	up := instant{realModel(t)}
	want := mustRank(t, engineOn(up), six(rank.Coverage, numbered(20)...))
	e := engineOn(faulty{instant: up, checkErr: model.ErrNotReady})
	got := mustRank(t, e, six(rank.Hybrid, numbered(20)...))
	assert.Equal(t, rank.CutByOutage, got.Degraded)
	assert.Equal(t, want.Ranking, got.Ranking)
	assert.Empty(t, mustRank(t, e, six(rank.Coverage, numbered(20)...)).Degraded)
	assert.Empty(t, mustRank(t, e, request(rank.Free)).Selected, "no examples need no model")
	for _, ranker := range []string{rank.Free, rank.MLP} {
		_, err := e.Rank(t.Context(), request(ranker, numbered(20)...))
		assert.ErrorIs(t, err, model.ErrNotReady)
	}
}

func TestTokenizerDownKeepsTheBudget(t *testing.T) {
	e := engineOn(faulty{instant: instant{realModel(t)}, checkErr: model.ErrUpstream, tokensErr: model.ErrUpstream})
	req := six(rank.Hybrid, numbered(20)...)
	req.TokenBudget = new(100)
	result := mustRank(t, e, req)
	assert.Equal(t, rank.CutByOutage, result.Degraded)
	assert.NotEmpty(t, result.Selected)
	assert.LessOrEqual(t, len(result.Prompt), 100)

	req.TokenBudget = new(50)
	assert.Equal(t, rank.Unscored, mustRank(t, e, req).Ranking[0].Status)

	req.TokenBudget = new(30)
	_, err := e.Rank(t.Context(), req)
	assert.ErrorIs(t, err, model.ErrUpstream, "bytes cannot show that the budget is too small")
}

func TestShortContext(t *testing.T) {
	e := engineOn(faulty{instant: instant{realModel(t)}, context: 40})
	texts := []string{"f([]) == 0", "f([" + strings.Repeat("1", 25) + "]) == 1", "f([" + strings.Repeat("1", 50) + "]) == 1"}
	require.Equal(t, []rank.Status{rank.Selected, rank.TooLong, rank.TooLong}, statuses(mustRank(t, e, request(rank.Free, texts...))))

	req := request(rank.Hybrid, texts...)
	req.Description = strings.Repeat("Sum the list. ", 20)
	result := mustRank(t, e, req)
	require.Equal(t, []rank.Status{rank.Selected, rank.Selected, rank.Selected}, statuses(result), "the scorer's context does not bind the prompt")
	req.Ranker = rank.Free
	_, err := e.Rank(t.Context(), req)
	require.ErrorContains(t, err, "the model reads at most 40")
}
