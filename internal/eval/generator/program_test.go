package generator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/problem"
	"exemplar/internal/prompt"
)

func TestProgramOfAReply(t *testing.T) {
	p := problem.Problem{Spec: prompt.Spec{Description: "Do.", Signature: "def f(n):"}}
	const head, whole = "def f(n):\n    \"\"\"Do.\n    \"\"\"\n", "import os\ndef f(n):\n    return n\n"
	const fenced = "def f(n):\n    '''Use:\n    ```\n    f(1)\n    ```\n    '''\n"
	for _, c := range []struct {
		chat       bool
		text, want string
	}{
		{false, "\n    n += 1\n# why\n    return n\nprint(f(1))", head + "\n    n += 1\n# why\n    return n\n"},
		{true, "Call it so:\n```\nf(1)\n```\n```python\n" + whole + "assert f(1) == 2\n```\nDone.", whole},
		{true, "```python\n" + whole, whole},
		{true, "1. Here:\r\n   ```python\r\n   def f(n):\r\n       return n\r\n   ```", "def f(n):\n    return n\n"},
		{true, whole, whole},
		{true, fenced, fenced},
		{true, "```\nreturn n\n```", head + "    return n\n"},
	} {
		got, err := Program(p, c.text, c.chat)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}
