package embedded

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPipelineKeepsItsOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workers := make(crew, rapid.IntRange(1, 8).Draw(t, "workers"))
		stages, n := rapid.IntRange(1, 6).Draw(t, "stages"), rapid.IntRange(1, 6).Draw(t, "items")
		done, ended := make([]atomic.Int64, n), make([]atomic.Int64, stages)
		err := workers.pipeline(t.Context(), stages, n, func(_ *worker, stage, i int) {
			for before := range i + 1 {
				assert.GreaterOrEqual(t, int(done[before].Load()), stage)
			}
			for old := range stage + 1 - stagesUnderWay {
				assert.EqualValues(t, 1, ended[old].Load())
			}
			runtime.Gosched()
			done[i].Add(1)
		}, func(stage int) {
			for i := range done {
				assert.Greater(t, int(done[i].Load()), stage)
			}
			runtime.Gosched()
			ended[stage].Add(1)
		})
		require.NoError(t, err)
		for stage := range ended {
			require.EqualValues(t, 1, ended[stage].Load())
		}
	})
}

func TestPipelineStopsWithinATaskAWorker(t *testing.T) {
	const workers = 4
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var late atomic.Int64
	err := make(crew, workers).pipeline(ctx, 30, 12, func(_ *worker, stage, i int) {
		if ctx.Err() != nil {
			late.Add(1)
		}
		if stage == 3 && i == 5 {
			cancel()
		}
	}, func(int) {})
	require.ErrorIs(t, err, context.Canceled)
	require.Less(t, int(late.Load()), workers)
}
