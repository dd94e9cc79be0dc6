package progress_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/progress"
)

func TestAFileGetsOneLineForAStage(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	var steps atomic.Int32
	require.NoError(t, progress.Each(t.Context(), log, "counting", 500, 4, func(context.Context, int) error {
		steps.Add(1)
		return nil
	}))
	assert.EqualValues(t, 500, steps.Load())
	text, err := os.ReadFile(log.Name())
	require.NoError(t, err)
	assert.Equal(t, "counting\n", string(text))
}
