package dataset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const ownLine = `{"description": "Invert é.", "signature": "def inv(n):", "solution": "return 1 / n", "examples": ["inv(1) == 1.0",` +
	`{"input": "inv(2)", "output": "0.5"}, {"args": [4], "expected": 0.25}, {"args": [0], "raises": "ArithmeticError"}, "inv(9) < 1"]}`

func TestReadsFilesAsSavedAndNeedsNoSandbox(t *testing.T) {
	t.Setenv("PATH", "")
	want, err := readRows([]byte(ownLine))
	require.NoError(t, err)
	require.Len(t, want, 1)
	assert.Equal(t, "    return 1 / n\n", want[0].Solution)
	assert.Len(t, want[0].Pool, 5)

	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ownLine)
	require.NoError(t, err)
	for _, saved := range []string{"\ufeff" + ownLine, "\r\n" + ownLine + "\r\n \r\n", wide} {
		got, err := readRows([]byte(saved))
		require.NoError(t, err)
		assert.Equal(t, want[0].Problem, got[0].Problem)
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                       "no problems",
		ownLine + "\n\n" + ownLine: "line 3: is the same problem as line 1",
		ownLine + "\n{}":           "line 2: examples",
	} {
		_, err := readRows([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}
