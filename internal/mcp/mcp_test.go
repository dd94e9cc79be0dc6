package mcp_test

import (
	"os"
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/mcp"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/rank"
	"exemplar/internal/suite/project"
)

type arguments = map[string]any

// connect serves a folder, and returns a function that calls the tool.
func connect(t *testing.T, root string) func(arguments) (text string, isError bool) {
	disk, err := project.Confine(root)
	require.NoError(t, err)
	t.Cleanup(func() { disk.Close() })
	src, err := embedded.Open(t.Context(), "", nil)
	require.NoError(t, err)
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	_, err = mcp.NewServer(rank.New(model.NewCache(src, 0, nil), nil), disk, "test").Connect(t.Context(), serverEnd, nil)
	require.NoError(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return func(args arguments) (string, bool) {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "select_tests", Arguments: args})
		require.NoError(t, err)
		return result.Content[0].(*sdk.TextContent).Text, result.IsError
	}
}

func write(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func tests(assertion string) string {
	return "from shop import tax\n\ndef test_tax():\n    assert " + assertion + "\n"
}

func TestEditsAreSeenBetweenCalls(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "test_shop.py"), tests("tax(10) == 11"))
	call := connect(t, root)
	text, _ := call(arguments{"source": "shop.py", "function": "tax"})
	assert.Contains(t, text, "tax(10) == 11\n\nThese are 1 of 1 cases. In order, they are from test_shop.py:4.")

	write(t, filepath.Join(root, "test_shop.py"), tests("tax(10) == 12"))
	text, _ = call(arguments{"source": filepath.Join(root, "shop.py"), "function": "tax"})
	assert.Contains(t, text, "tax(10) == 12\n")
	text, _ = call(arguments{"source": "shop.py", "function": "tax", "example_budget": 1})
	assert.Contains(t, text, "No case fitted")
}

func TestNothingOutsideTheRootIsRead(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "root")
	write(t, filepath.Join(outside, "pyproject.toml"), "")
	write(t, filepath.Join(outside, "shop.py"), "def tax(private):\n    pass\n")
	write(t, filepath.Join(outside, "test_out.py"), tests("tax('private') == 0"))
	write(t, filepath.Join(outside, "junit.xml"), `<testsuite><testcase name="private"><failure/></testcase></testsuite>`)
	write(t, filepath.Join(root, "test_shop.py"), tests("tax(10) == 11"))
	for link, target := range map[string]string{"test_link.py": "test_out.py", "link.py": "shop.py", "link.xml": "junit.xml", "up": "."} {
		require.NoError(t, os.Symlink(filepath.Join(outside, target), filepath.Join(root, link)))
	}
	call := connect(t, root)
	text, isError := call(arguments{"source": "shop.py", "function": "tax"})
	assert.False(t, isError)
	assert.NotContains(t, text, "private")

	for _, args := range []arguments{
		{"source": "../shop.py"}, {"source": filepath.Join(outside, "shop.py")}, {"source": "link.py"}, {"source": "up/shop.py"},
		{"source": "shop.py", "report": "../junit.xml"}, {"source": "shop.py", "report": "link.xml"},
	} {
		args["function"] = "tax"
		text, isError := call(args)
		assert.True(t, isError, "%v: %s", args, text)
		assert.Contains(t, text, "outside the root")
		assert.NotContains(t, text, "private")
	}
}
