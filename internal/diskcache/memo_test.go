package diskcache_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/diskcache"
)

func TestMemoKeepsOnlyWholeResults(t *testing.T) {
	dir, calls := filepath.Join(t.TempDir(), "new"), 0
	get := func(key string) []int {
		value, err := diskcache.Memo(dir, key, func() ([]int, error) { calls++; return []int{calls}, nil })
		require.NoError(t, err)
		return value
	}
	_, err := diskcache.Memo(dir, "a", func() ([]int, error) { return []int{9}, assert.AnError })
	require.ErrorIs(t, err, assert.AnError)
	assert.Equal(t, [][]int{{1}, {2}, {1}}, [][]int{get("a"), get("b"), get("a")})

	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	for _, file := range files {
		require.NoError(t, os.Truncate(file, 2))
	}
	assert.Equal(t, []int{3}, get("a"))
}
