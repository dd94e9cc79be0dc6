package walk_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/python"
	"exemplar/internal/suite/syntax"
	"exemplar/internal/suite/walk"
	"exemplar/internal/testcase"
)

// tests is a project of lowered test files, which import nothing.
type tests struct {
	walk.Project
	files map[string]*ir.File
}

func (p tests) Lower(path string) *ir.File { return p.files[path] }
func (tests) IsTestCode(string) bool       { return true }
func (tests) Has(string) bool              { return false }
func (tests) Named(string) []string        { return nil }
func (tests) Folder(string) []string       { return nil }
func (tests) Text(string) string           { return "" }

func TestAFaultCostsOnlyItsFile(t *testing.T) {
	adapter, project := python.Adapter{}, tests{files: map[string]*ir.File{}}
	for path, value := range map[string]string{"test_a.py": "'secret'", "test_b.py": "2"} {
		lowered, err := adapter.Lower(t.Context(), syntax.NewParser(), path, "def test():\n    assert f(1) == "+value+"\n")
		require.NoError(t, err)
		project.files[path] = lowered
	}
	reduce := func(assertion string) (testcase.Example, bool) {
		if strings.Contains(assertion, "secret") {
			panic(assertion)
		}
		return testcase.Example{Text: assertion}, true
	}

	found, err := walk.New(project, adapter, walk.Target{}, reduce).Read(t.Context(), []string{"test_a.py", "test_b.py"})
	require.NoError(t, err)
	assert.Equal(t, []walk.Skip{{Path: "test_a.py", Line: 1, Reason: "is in a file that Exemplar failed on part of the way through"}}, found.Skipped)
	require.Len(t, found.Examples, 1)
	assert.Equal(t, "assert f(1) == 2", found.Examples[0].Text)
}
