package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScoresAgainstTheList(t *testing.T) {
	data := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(data, "p"), 0o750))
	for name, text := range map[string]string{
		"p/m.py":      "def f(n): ...\n",
		"p/test_m.py": "def test_a():\n for n in [1, 2]:\n  assert f(n) == 0\ndef test_b():\n assert f(3) == 0\ndef test_c():\n g()\n",
		"targets.json": `[{"project": "p", "language": "python", "source": "m.py", "function": "f", "tests": [
			{"path": "test_m.py", "name": "test_a", "first_line": 1, "last_line": 3, "rows": 4},
			{"path": "test_m.py", "name": "test_c", "first_line": 6, "last_line": 7, "rows": 1}]}]`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(data, name), []byte(text), 0o600))
	}
	var out strings.Builder
	require.NoError(t, run(t.Context(), options{Data: data, Verbose: true}, &out))
	assert.Contains(t, out.String(), "missed: test_m.py:6 test_c")
	assert.Contains(t, out.String(), "not its own: test_m.py:4 test_b")
	assert.Contains(t, strings.Join(strings.Fields(out.String()), " "), "all 1 50.0% 50.0% 4 50.0% 3 100.0%")
}
