package pool

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each "# gives: " comment in the suite holds what its line must be read as, and
// each "# skips: " why it must be left out.
func TestPythonSuite(t *testing.T) {
	const path = "testdata/suite.py"
	data, err := Load(path)
	require.NoError(t, err)
	var cases, skips []string
	for i, line := range strings.Split(string(data), "\n") {
		if _, gives, ok := strings.Cut(line, "# gives: "); ok {
			cases = append(cases, strings.Split(gives, " | ")...)
		}
		if _, reason, ok := strings.Cut(line, "# skips: "); ok {
			skips = append(skips, fmt.Sprint(i+1, " ", reason))
		}
	}
	want, b := target(t, "f(*args) -> bool")
	file, err := Read(t.Context(), path, want)
	require.NoError(t, err)
	assert.Equal(t, append(cases, skips...), shown(t, b, file))
}

func TestTruthOfAnotherType(t *testing.T) {
	assert.Equal(t, []string{"bool(f(1)) == False"}, read(t, "f(n) -> list", "t.py", "assert not f(1)"))
	assert.Equal(t, []string{"is_odd(1) == True"}, read(t, "is_odd(n)", "t.py", "assert is_odd(1)"))
}

func TestNothingIsRun(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "ran")
	source := fmt.Sprintf("assert f(1) == 2\nopen(%q, 'w')\ndef f(n=open(%[1]q, 'w')):\n    '''Doc.\n    >>> f(open(%[1]q, 'w'))\n    1\n    '''\n", mark)
	assert.Len(t, read(t, "f(n)", "t.py", source), 2)
	_, err := ReadSource(t.Context(), save(t, "m.py", source), "f")
	require.NoError(t, err)
	assert.NoFileExists(t, mark)
}

func TestSource(t *testing.T) {
	path := save(t, "m.py", `
@overload
def f(n: str) -> str: ...
@cache
def f(
    n: int = 0,  # how many
) -> int:
    """Count.

    Examples
    --------
    >>> f(1)
    2
    >>> f(2)  # doctest: +SKIP
    3
    >>> f(3)
    <object at 0x...>

    Never negative.
    """
class A:
    async def m(self): pass
class B:
    def m(self): pass
`)
	source, err := ReadSource(t.Context(), path, "f")
	require.NoError(t, err)
	assert.Equal(t, "def f(n: int=0) -> int:", source.Signature)
	assert.Equal(t, "Count.\n\nNever negative.", source.Description)
	_, b := target(t, source.Signature)
	assert.Equal(t, []string{"f(1) == 2", "14 is marked to be skipped or to fail", "16 shows a result that is not a value"}, shown(t, b, source.File))

	source, err = ReadSource(t.Context(), path, "A.m")
	require.NoError(t, err)
	assert.Equal(t, "async def m(self):", source.Signature)
	_, err = ReadSource(t.Context(), path, "m")
	assert.ErrorContains(t, err, "several methods are named m; it has A.m, B.m")
	_, err = ReadSource(t.Context(), path, "g")
	assert.ErrorContains(t, err, "no function is named g; it has f, A.m, B.m")
}

func TestWithoutPython(t *testing.T) {
	t.Setenv("PATH", "")
	_, err := ReadSource(t.Context(), "testdata/suite.py", "f")
	assert.ErrorContains(t, err, "needs python3")
}
