package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
)

func runRank(t *testing.T, args ...string) (stdout, notes string, err error) {
	var c rankCmd
	_, err = kong.Must(&c).Parse(args)
	require.NoError(t, err)
	var out, said strings.Builder
	err = c.run(t.Context(), &out, &said)
	return out.String(), said.String(), err
}

func rankFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestRankTheSampleRequest(t *testing.T) {
	const sample = "../../examples/request.json"
	prompt, _, err := runRank(t, sample)
	require.NoError(t, err)
	out, _, err := runRank(t, sample, "--json", "--explain")
	require.NoError(t, err)
	var reply api.RankResponse
	require.NoError(t, json.Unmarshal([]byte(out), &reply))
	assert.Equal(t, prompt, reply.Prompt)
	assert.LessOrEqual(t, reply.PromptTokens, 110)
	assert.NotEmpty(t, reply.Ranking[0].Surprise)

	in, err := os.Open(sample)
	require.NoError(t, err)
	defer in.Close()
	saved := os.Stdin
	os.Stdin = in
	defer func() { os.Stdin = saved }()
	out, _, err = runRank(t, "-", "--ranker=given", "--max-examples=1", "--before=Tests:", "--after=Go.")
	require.NoError(t, err)
	assert.Equal(t, "Tests:\nparse_duration('45s') == 45\nGo.", out)
}

func TestRankFromARepository(t *testing.T) {
	const dir = "../../examples/durations/"
	more := rankFile(t, "more, too.csv", "text,expected\n2m,121\n")
	out, notes, err := runRank(t, "--source", dir+"durations.py", "--function=parse_duration",
		"--examples", dir+"test_durations.py", "--examples", more, "--ranker=given", "--max-examples=4")
	require.NoError(t, err)
	assert.Equal(t, `def parse_duration(text: str) -> int:
    """Convert a duration such as '1h30m' to seconds.

    parse_duration('45s') == 45
    parse_duration('1h30m') == 5400
    parse_duration('30s') == 30
    parse_duration('2h15m') == 8100
    """
`, out)
	assert.Contains(t, notes, "test_durations.py: read 9 cases, skipped 2.\n  1 skipped: does not call parse_duration (line 28)\n")
	assert.Contains(t, notes, "different results: "+dir+"test_durations.py:12, "+more+":2\n")
}

func TestRankMistakes(t *testing.T) {
	cases := rankFile(t, "cases.csv", "n,expected\n1,2\n300,4\n")
	for want, args := range map[string][]string{
		"give a request file":             {},
		"no such file":                    {"missing.json"},
		"goes after --examples":           {cases},
		"--source needs --function":       {"--source=m.py"},
		"with --description":              {"-e", cases},
		"signature is that of f":          {"-e", cases, "--description=d", "--signature=f(n)", "--function=g"},
		"found no cases of f":             {"-e", rankFile(t, "t.txt", "g(1) == 2"), "--description=d", "--function=f"},
		"cases.csv:2: args: needs a sign": {"-e", cases, "--description=d"},
		"cases.csv:3: args: holds a num":  {"-e", cases, "--description=d", "--language=rust", "--signature=fn f(n: u8) -> u8"},
		"the most is 10000":               {"-e", rankFile(t, "t.txt", strings.Repeat("f(1) == 2\n", 10_001)), "--description=d"},
		"--network: ":                     {"../../examples/request.json", "--network", cases},
		"ranker: must be one of":          {"../../examples/request.json", "--ranker=best"},
	} {
		out, _, err := runRank(t, args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out)
	}
}
