package python_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/suite/suitetest"
	"exemplar/internal/testcase"
)

// Every short case must hold on its own, and every whole one must pass with only its set-up.
func TestWhatIsShownHolds(t *testing.T) {
	archive := ""
	for _, name := range []string{"store.py", "test_store.py"} {
		text, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		archive += "-- " + name + " --\n" + string(text)
	}
	cases := map[string][]testcase.Example{}
	counts := map[string][2]int{}
	// Each function has a number of short cases and of whole ones.
	want := map[string][2]int{
		"total": {8, 3}, "tax": {5, 3}, "take": {0, 3}, "pairs": {0, 1}, "visit": {0, 1}, "new_id": {0, 1},
		"Cart.add": {0, 2}, "Cart.cost": {2, 2}, "Cart.__add__": {1, 0},
	}
	for function := range want {
		cases[function] = suitetest.Read(t, function, archive).Examples
		for _, e := range cases[function] {
			count := counts[function]
			if e.Whole {
				count[1]++
			} else {
				count[0]++
			}
			counts[function] = count
		}
	}
	assert.Equal(t, want, counts)

	input, err := json.Marshal(cases)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), "python3", "-B", "testdata/execute.py")
	python.Stdin = bytes.NewReader(input)
	failures, err := python.CombinedOutput()
	require.NoError(t, err, string(failures))
	assert.Empty(t, string(failures))
}
