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

// inProject makes a folder of files the working one.
func inProject(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func shop() map[string]string {
	return map[string]string{
		"pyproject.toml":     "",
		".gitignore":         "old/\n",
		"src/shop.py":        "def tax(price: int) -> int:\n    \"\"\"Add a tenth.\"\"\"\n    return secret(price)\n",
		"tests/conftest.py":  "import pytest\n\n@pytest.fixture\ndef price():\n    return 30\n",
		"tests/test_shop.py": "import pytest\nfrom shop import tax\n\ndef test_ten():\n    assert tax(10) == 11\n\n@pytest.mark.skip\ndef test_off():\n    assert tax(1) == 9\n",
		"tests/test_more.py": "from shop import tax\n\ndef test_more(price):\n    assert tax(price) == 33\n",
		"old/test_shop.py":   "from shop import tax\n\ndef test_old():\n    assert tax(20) == 0\n",
		"data/more, too.csv": "price,expected\n10,12\n",
	}
}

func TestRankFromARepository(t *testing.T) {
	inProject(t, shop())
	out, notes, err := runRank(t, "--source=src/shop.py", "--function=tax", "--ranker=given")
	require.NoError(t, err)
	assert.Equal(t, "def tax(price: int) -> int:\n    \"\"\"Add a tenth.\n\n    tax(30) == 33\n    tax(10) == 11\n    \"\"\"", out)
	assert.Contains(t, notes, "tests/test_shop.py: read 1 case, skipped 1.\n")

	t.Chdir("src")
	out, _, err = runRank(t, "--source=shop.py", "--function=tax", "--ranker=given", "--json")
	require.NoError(t, err)
	var reply api.RankResponse
	require.NoError(t, json.Unmarshal([]byte(out), &reply))
	assert.Equal(t, &api.Origin{Path: "../tests/test_shop.py", Line: 5, Kind: "assertion", Test: "test_ten", TestLine: 4}, reply.Ranking[1].Origin)
	assert.Equal(t, "../tests/test_shop.py:5", reply.Ranking[1].ID)
}

func TestNamedExamplesEndTheSearch(t *testing.T) {
	inProject(t, shop())
	out, _, err := runRank(t, "--source=src/shop.py", "--function=tax", "-e", "tests/test_more.py", "--block")
	require.NoError(t, err)
	assert.Equal(t, "tax(30) == 33\n", out, "its fixture is still found")

	out, notes, err := runRank(t, "--source=src/shop.py", "--function=tax", "-e", "tests", "-e", "data", "--block", "--layout=table")
	require.NoError(t, err)
	assert.Equal(t, "tax: arguments -> result\n30 -> 33\n", out)
	assert.Contains(t, notes, "different results, and were left out: tests/test_shop.py:5, data/more, too.csv:2.")
}

func TestRankARetry(t *testing.T) {
	files := shop()
	files["junit.xml"] = `<testsuite><testcase classname="tests.test_shop" name="test_ten"><failure message="assert 12 == 11">E  assert 12 == 11

tests/test_shop.py:5: AssertionError</failure></testcase></testsuite>`
	inProject(t, files)
	out, _, err := runRank(t, "--source=src/shop.py", "--function=tax", "--report=junit.xml", "--block")
	require.NoError(t, err)
	assert.Contains(t, out, "tax(10) == 11  # attempt gave 12\n")
	_, _, err = runRank(t, "--source=src/shop.py", "--function=tax", "--report=pyproject.toml")
	assert.ErrorContains(t, err, "report: is empty")
}

func TestRankMistakes(t *testing.T) {
	cases := rankFile(t, "cases.csv", "n,expected\n1,2\n300,4\n")
	for want, args := range map[string][]string{
		"give --source and --function":      {},
		"no such file":                      {"missing.json"},
		"goes after --examples":             {cases},
		"--source needs --function":         {"--source=m.py"},
		"signature is that of f":            {"-e", cases, "--description=d", "--signature=f(n)", "--function=g"},
		"found no cases of f":               {"-e", rankFile(t, "t.txt", "g(1) == 2"), "--description=d", "--signature=f(n)"},
		"cases.csv: line 2: arguments need": {"-e", cases, "--description=d"},
		"cases.csv: line 3: ":               {"-e", cases, "--description=d", "--language=rust", "--signature=fn f(n: u8) -> u8"},
		"the most is 10000":                 {"-e", rankFile(t, "t.txt", strings.Repeat("f(1) == 2\n", 10_001)), "--description=d"},
		"--network: ":                       {"../../examples/request.json", "--network", cases},
		"ranker: must be one of":            {"../../examples/request.json", "--ranker=best"},
	} {
		out, _, err := runRank(t, args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, out)
	}
}
