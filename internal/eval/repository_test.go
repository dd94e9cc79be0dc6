package eval_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/eval"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/eval/generator"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
)

// shop returns a private copy of a repository with two documented functions: discount and Cart.total.
func shop(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "shop")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/shop")))
	require.NoError(t, os.Chmod(dir, 0o700))
	return dir
}

func TestARepositoryIsMeasuredOnItsMutants(t *testing.T) {
	found, err := eval.Run(t.Context(), scorer(t), registry.Shipped(), eval.Options{
		Data: []string{shop(t)}, Rankers: []string{rank.Given}, Limits: eval.Limits([]int{1, 9}, nil),
	})
	require.NoError(t, err)
	set := found.Sets[0]
	pools := map[string]int{}
	for _, p := range set.Problems {
		pools[p.ID] = p.Pool
		assert.Positive(t, p.Drafts, p.ID)
	}
	assert.Equal(t, map[string]int{"src/shop/prices.py:discount": 7, "src/shop/prices.py:Cart.total": 4}, pools)
	assert.Less(t, cell(t, set, rank.Given, eval.Limit{Count: 1}).Scores[eval.Drafts].Mean, 100.0)
	assert.InDelta(t, 100, cell(t, set, rank.Given, eval.Limit{Count: 9}).Scores[eval.Drafts].Mean, 1e-9)
	assert.Contains(t, found.Warnings[0], "11 of their 12 cases run")
	assert.Contains(t, found.Warnings[0], "could not import absent_package")
	assert.Contains(t, found.Warnings[1], "mutants")
}

func TestAGeneratorWritesARepositorysDrafts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		program := "def discount(price, percent=10):\n    return price - price * percent // 100"
		if strings.Contains(string(request), "postage") {
			program = "    def total(self):\n        return sum(self.__prices) + 5 * (sum(self.__prices) < FREE_FROM)"
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, program)
	}))
	defer server.Close()
	found, err := eval.Run(t.Context(), scorer(t), registry.Shipped(), eval.Options{
		Data: []string{shop(t)}, Rankers: []string{rank.Random}, Limits: eval.Limits([]int{1}, nil), CacheDir: t.TempDir(),
		Generator: &generator.Server{URL: server.URL, Model: "fake", Chat: true, MaxTokens: 64, Parallel: 1},
	})
	require.NoError(t, err)
	for _, p := range found.Sets[0].Problems {
		wrong := strings.HasSuffix(p.ID, "discount")
		assert.Equal(t, wrong, p.Drafts == 1, p.ID)
		assert.Equal(t, wrong, p.Trials[0].Values[eval.Pass] == 0, p.ID)
	}
}

func TestARepositorySeesItsPackagesAndNoHiddenFile(t *testing.T) {
	dir, packages := shop(t), t.TempDir()
	require.NoError(t, os.Chmod(filepath.Dir(packages), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".env"), []byte("KEY=mine"), 0o644))
	const module = "import os\nassert os.path.exists('tests') and not os.path.exists('.env')\nPRICE = 10\n"
	require.NoError(t, os.WriteFile(filepath.Join(packages, "absent_package.py"), []byte(module), 0o644))
	data, err := dataset.Load(t.Context(), dir, dataset.Options{PythonPath: []string{packages}})
	require.NoError(t, err)
	assert.Empty(t, data.Warnings)
}

func TestARepositoryThatCannotBeMeasuredSaysWhy(t *testing.T) {
	_, err := dataset.Load(t.Context(), t.TempDir(), dataset.Options{})
	require.ErrorContains(t, err, "has no Python function with a docstring")

	dir := shop(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "src/shop/__init__.py"), []byte("import absent\nfrom .prices import Cart, discount\n"), 0o644))
	_, err = dataset.Load(t.Context(), dir, dataset.Options{})
	require.ErrorContains(t, err, "No module named 'absent'")
	assert.ErrorContains(t, err, "--python-path")
}
