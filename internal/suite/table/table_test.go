package table

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

// function reads a signature, which is Python unless it starts as "go: func …" does.
func function(t require.TestingT, signature string) (*lang.Language, lang.Function) {
	language := lang.Find(lang.Python)
	if name, rest, _ := strings.Cut(signature, ": "); lang.Find(name) != nil {
		language, signature = lang.Find(name), rest
	}
	read, err := language.ReadSignature(signature)
	require.NoError(t, err)
	return language, read.Function
}

// shown returns the cases as a prompt would show them, and then the skips.
func shown(t require.TestingT, signature, name, content string) (lines []string, err error) {
	language, f := function(t, signature)
	file, err := Read(name, content, language, f)
	for _, example := range file.Examples {
		c, err := testcase.NewReader(language, f).Read(example)
		require.NoError(t, err)
		lines = append(lines, c.Text)
	}
	for _, skip := range file.Skipped {
		lines = append(lines, fmt.Sprintf("%d %s", skip.Line, skip.Reason))
	}
	return lines, err
}

func load(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// sample is a file, and the start of each line that shown gives for it, joined by " | ".
type sample struct{ signature, name, content, want string }

func checkAll(t *testing.T, samples []sample) {
	t.Helper()
	for _, s := range samples {
		lines, err := shown(t, s.signature, s.name, s.content)
		assert.NoError(t, err, s.content)
		want := strings.Split(s.want, " | ")
		for i := range min(len(lines), len(want)) {
			if start, isCut := strings.CutSuffix(want[i], "…"); isCut && strings.HasPrefix(lines[i], start) {
				lines[i] = want[i]
			}
		}
		assert.Equal(t, s.want, strings.Join(lines, " | "), s.content)
	}
}

func TestEveryFormatGivesTheSameCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/saved/*")
	require.NoError(t, err)
	require.Len(t, paths, 6)
	for _, path := range paths {
		checkAll(t, []sample{{
			"def clip(text: str, width: float) -> str:", strings.ToUpper(path), load(t, path),
			"clip('hello, world', 5) == 'hello' | clip('café', 2.5) == 'ca' | clip('007', 1200) == '007' | clip('x', -1) raises ValueError",
		}})
	}
}

func TestShapesThatPeopleKeep(t *testing.T) {
	var shapes []struct {
		File, Language, Signature, Error string
		Cases                            []string
	}
	require.NoError(t, json.Unmarshal([]byte(load(t, "testdata/shapes.json")), &shapes, json.MatchCaseInsensitiveNames(true)))
	for _, s := range shapes {
		t.Run(s.File, func(t *testing.T) {
			language, f := function(t, s.Language+": "+s.Signature)
			content := load(t, filepath.Join("testdata/shapes", s.File))
			file, err := Read(s.File, content, language, f)
			if s.Error != "" {
				assert.ErrorContains(t, err, s.Error)
				return
			}
			require.NoError(t, err)
			lines, _ := shown(t, s.Language+": "+s.Signature, s.File, content)
			assert.Equal(t, s.Cases, lines[:len(file.Examples)])
		})
	}
}

func TestColumns(t *testing.T) {
	checkAll(t, []sample{
		{"f(a, b)", "t.csv", "My cases;;\n;;\nB;A; Expected Result\n1;2;TRUE\n\n;;\n(1, 2);false;[3]\nTotal;;3\n", "f(2, 1) == True | f(False, (1, 2)) == [3] | 8 is a row of totals"},
		{"f(a, b)", "t.csv", "x,y,want\n1,two,3\n4,five,\n", "f(1, 'two') == 3 | 3 has no result"},
		{"f(a, b=0)", "t.csv", "a,b,want\n1,,3\n,5,6\n", "f(1) == 3 | 3 has no value for argument 1"},
		{"f(a, b=0, c=0)", "t.csv", "a,b,c,want\n1,,2,3\n", "f(1, c=2) == 3"},
		{"javascript: function f(a, b = 0, c = 0)", "t.csv", "a,b,c,want\n1,,2,3\n", "2 has no value for argument 2"},
		{"f(a, b)", "t.csv", ",No.,x,y,want,category\n0,1,5,6,7,easy\n", "f(5, 6) == 7"},
		{"f(s: str, n: int = 1)", "t.csv", "s,want,team\na,1,ops\n", "f('a') == 1"},
		{"f(*numbers)", "t.csv", "numbers,want\n\"[1, 2]\",3\n", "f(1, 2) == 3"},
		{"f(s: str)", "t.csv", "text,expected\nabc,3\n", "f('abc') == 3"},
		{"f(s)", "t.csv", "text\nf(1) == 2\nelf(1) == 2\n", "f(1) == 2 | 3 does not call f"},
		{"f(n: int)", "t.csv", "op,n,want,skip\nf,1,2,\ng,x,3,\nf,4,5,yes\n", "f(1) == 2 | 3 is a case of g | 4 is marked…"},
		{"f(n)", "t.csv", "n,want,tolerance\n1,2,0\n2,1.41,0.01\n", "f(1) == 2 | 3 allows for a tolerance…"},
		{"f(n)", "t.csv", "```csv\nn,want\n−1,2.5E+00\n```\n", "f(-1) == 2.5E+00 | 4 has no result"},
		{"f(n: int)", "t.jsonl", "```json\n" + `{"n": "1", "want": 2}{"n": "0", "raises": "KeyError."}` + "\n```\n", "f(1) == 2 | f(0) raises KeyError"},
		{"f(n)", "t.csv", "n,want\n1,2\n3," + strings.Repeat("[", testcase.MaxBytes+1), "f(1) == 2 | 3 is longer than…"},
		{"f(n)", "t.txt", "n\twant\n1\t2\n", "f(1) == 2"},
		{"f(n)", "t.csv", " n | want\n---+-----\n 1 | 2\n", "f(1) == 2"},
	})
}

func TestCells(t *testing.T) {
	checkAll(t, []sample{
		{"f(s: str) -> str", "t.csv", "input,output\n a ,12\n,\nb,\n", "f(' a ') == '12' | f('b') == ''"},
		{"f(s: str) -> str", "t.csv", "s,want\na,None\n' b',null\n", "f('a') == 'None' | f(' b') == 'null'"},
		{"f(s: str) -> str | None", "t.csv", "s,want\na,b\nc,\n", "f('a') == 'b' | 3 has an empty want…"},
		{"f(a, sep: str = ',')", "t.csv", "a,sep,want\n1,-,2\n3,,4\n", "f(1, '-') == 2 | 3 has an empty sep…"},
		{"f(n: int) -> bool", "t.csv", "n,want\n5.0,yes\n6,0\n", "f(5) == True | f(6) == False"},
		{"f(d: Decimal) -> set[int]", "t.csv", "d,want\n1.10,[1]\n", "f(Decimal('1.10')) == {1}"},
		{"f(n: int) -> Iterator[int]", "t.csv", "n,want\n1,[0]\n", "list(f(1)) == [0]"},
		{"f(n: float)", "t.csv", "n,want\nNaN,1\n2,NaN\n-inf,3\n", "f(float('nan')) == 1 | f(-float('inf')) == 3 | 3 expects NaN…"},
		{"f(p)", "t.tsv", "p\twant\nPoint(1, 2)\t{1: 'a'}\n", "f(Point(1, 2)) == {1: 'a'}"},
		{"java: long f(String s, List<Integer> xs)", "t.tsv", "s\txs\twant\n'a'\t(1, 2)\t3\n", `f("a", List.of(1, 2)) == 3L`},
		{"rust: fn f(s: &str) -> Option<u8>", "t.csv", "s,want\na,1\nb,None\nc,Some(2)\n", `f("a") == Some(1) | f("b") == None | f("c") == Some(2)`},
		{"go: func F(xs []int) string", "t.tsv", "xs\twant\n[]int{1}\ta\n[2]\tb\n", `F([]int{1}) == "a" | F([]int{2}) == "b"`},
	})
}

func TestInputs(t *testing.T) {
	checkAll(t, []sample{
		{"f(s: str, n: int = 1)", "t.csv", "input,output\n\"'a', 2\",3\n'b',4\n", "f('a', 2) == 3 | f('b') == 4"},
		{"f(s: str, n: int = 1)", "t.csv", "input,n,output\na,2,3\n", "f('a', 2) == 3"},
		{"f(xs)", "t.csv", "input,output\n\"[1,2]\",3\n", "f([1, 2]) == 3"},
		{"f(a, b)", "t.csv", "args,output\n\"[1,2]\",3\n\"(1,), 2\",4\n\"(5, 6)\",7\n", "f(1, 2) == 3 | f((1,), 2) == 4 | f(5, 6) == 7"},
		{"f(a, b)", "t.csv", "input,output\n\"(5, 6)\",7\n\"1, 2\",3\n", "f(5, 6) == 7 | f(1, 2) == 3"},
		{"f(s)", "t.tsv", "input\toutput\nf(\"a\")\t\"b\"\ng(1)\t2\n", `f("a") == 'b' | 3 does not call f`},
		{"f(formula: str)", "t.csv", "input,output\nsin(0),0\n", "f('sin(0)') == 0"},
		{"f(s: str) -> int", "t.csv", "input,output\nx = 1,5\n", "f('x = 1') == 5"},
		{"f(n: int) -> list", "t.json", `{"tests": [{"input": 8, "output": [2.0]},` + "\n" + `{"input": "9", "output": "(3, 3)"}, {"input": 1}]}`, "f(8) == [2.0] | f(9) == (3, 3) | 2 has no result"},
		{"f(a, b)", "t.jsonl", `{"input": [1, "x"], "output": "y"}` + "\n" + `{"input": {"b": null, "a": 1}, "output": null}`, "f(1, 'x') == 'y' | f(1, None) == None"},
		{"f(text)", "t.json", `["f(1) == 2", {"text": "f(2) == 3"}, {"args": [3], "expected": "4", "output": null, "raises": null}]`, "f(1) == 2 | f(2) == 3 | f(3) == '4'"},
		{"f(xs, reverse=False)", "t.jsonl", `{"input": [3, 1, 2], "output": 1}` + "\n" + `{"input": [9, 4], "output": 4}`, "f([3, 1, 2]) == 1 | f([9, 4]) == 4"},
		{"f(d)", "t.json", `[{"input": {"a": 1}, "output": 1}, {"input": {"b": 1}, "output": 2}]`, "f({'a': 1}) == 1 | f({'b': 1}) == 2"},
		{"f(n: int)", "t.json", `[{"input": {"amount": 1}, "output": 2}]`, "f(1) == 2"},
		{"f(s)", "t.json", `[{"input": "12", "output": 2}]`, "f('12') == 2"},
		{"f(s: str) -> str", "t.json", `[{"input": "11", "output": "3"}]`, "f('11') == '3'"},
		{"f(s: str) -> str", "t.json", `[{"input": "a", "expected": "\"a\""}]`, `f('a') == '"a"'`},
		{"f(s: str, n: int) -> str", "t.json", `[{"input": "'a', 2", "output": "aa"}]`, "f('a', 2) == 'aa'"},
		{"f(a, **options)", "t.json", `[{"args": [1], "kwargs": {"deep": true}, "expected": 2}]`, "f(1, deep=True) == 2"},
		{"f(a, b)", "t.json", `[[1, 2, 3], [[4, 5], 9]]`, "f(1, 2) == 3 | f(4, 5) == 9"},
		{"to_upper(n: int)", "t.json", `{"toLower": [[1, 2]], "toUpper": [[3, 4]]}`, "to_upper(3) == 4"},
		{"f(n: int)", "t.json", `[{"function": "g", "cases": [[1, 2]]}, {"function": "f", "cases": [[3, 4]]}]`, "f(3) == 4 | 1 is a case of g"},
		{"", "t.json", `[{"input": "g(1)", "output": "math.pi"}, "h(2) == 3"]`, "g(1) == math.pi | h(2) == 3"},
	})
}

func TestErrors(t *testing.T) {
	checkAll(t, []sample{
		{"f(n: int) -> int", "t.csv", "n,want\n0,raises Bad\nabc,TypeError: no text\n", "f(0) raises Bad | f('abc') raises TypeError matching 'no text'"},
		{"f(s: str) -> str", "t.csv", "s,want,raises\na,KeyError,\nb,,it is too short\n", "f('a') == 'KeyError' | f('b') raises Exception"},
		{"f(n: int)", "t.json", `[{"args": ["1"], "raises": "TypeError"}, {"n": 2, "expected": "KeyError", "shouldFail": true}]`, "f('1') raises TypeError | f(2) raises KeyError"},
		{"f(n) -> dict", "t.json", `[{"n": 1, "expected": {"error": "no"}}]`, "1 has a result that could be an error…"},
		{"f(n)", "t.json", `[{"n": 1, "expected": {"error": "no"}}, {"n": 2, "expected": 3}]`, "f(1) raises Exception | f(2) == 3"},
		{"typescript: function f(n: number): number", "t.json", `[{"n": 1, "throws": true}]`, "f(1) throws Error"},
	})
}

func TestText(t *testing.T) {
	const two = "# pack\n## Examples\n|s|want|\n|-|-|\n|a\\|b|1|\n\n# unpack\ns | want\n--|--\nb | 2\n"
	checkAll(t, []sample{
		{"f(n)", "cases", "Cases of f\n// note\n>>>f(1) == 2\nf(2) -> 3\nnot f(4)\n", "f(1) == 2 | f(2) -> 3 | not f(4) | 1 does not call f"},
		{"javascript: function f(n)", "t.txt", "test('a', () => {\n  const got = f(1)\n  expect(f(got)).toBe(2)\n  expect(f(3)).toBe(4);\n  f(5);\n})\n",
			"expect(f(3)).toBe(4); | 1 does not call f | 2 is not a whole case… | 3 uses a variable… | 5 is not a whole case… | 6 does not call f"},
		{"f(n)", "t.md", "Call f(1) to see.\n\n- `f(1) == 2`\n", "f(1) == 2 | 1 is not a whole case…"},
		{"pack(s: str)", "t.md", two, "pack('a|b') == 1 | 8 is a table under…"},
		{"unpack(s: str)", "t.md", two, "unpack('b') == 2 | 3 is a table under…"},
		{"f(a: int, b: int)", "t.txt", "**Input:**\n1\n2\n**Output:** 3\nExplanation: a sum\n", "f(1, 2) == 3"},
		{"f(s: str) -> str", "t.md", "|s|want|\n|-|-|\n|a|A|\n|\"\"|' '|\n", "f('a') == 'A' | f('') == ' '"},
		{"f(n)", "pasted", `[{"args": [1], "expected": 2}]`, "f(1) == 2"},
		{"f(n)", "t.md", ">>> f(1)\n2\n", ""},
	})
}

func TestLabelsAndLines(t *testing.T) {
	language, f := function(t, "f(n)")
	file, err := Read("t.csv", "Title\nID,n,expected,pinned,covers,owner\n\nfirst,1,2,yes,a;b,ops\n", language, f)
	require.NoError(t, err)
	want := testcase.Example{
		Input: "f(1)", Output: "2", ID: "first", Pinned: true, Covers: []string{"a", "b"},
		Origin: testcase.Origin{Path: "t.csv", Line: 4, EndLine: 4, Kind: testcase.Row},
	}
	assert.Equal(t, File{Examples: []testcase.Example{want}, Ignored: []string{"owner"}}, file)

	file, err = Read("t.json", `[{"text": "f(A) == 2", "title": "a", "setup": ["A = 1"], "failed": "3"}]`, language, f)
	require.NoError(t, err)
	file.Examples[0].Origin = testcase.Origin{}
	assert.Equal(t, testcase.Example{Text: "f(A) == 2", Title: "a", Setup: []string{"A = 1"}, Failed: true, Gave: "3"}, file.Examples[0])
}

func TestMistakesNameTheirCause(t *testing.T) {
	const number = "f(n: float)"
	for _, s := range []sample{
		{number, "t.csv", "1,2\n3,4\n", "no header row"},
		{number, "t.csv", "n;expected\n1,5;2\n", `line 2: n: "1,5" could mean several things`},
		{number, "t.csv", "n,expected\n(1),2\n", "could mean several things"},
		{number, "t.csv", "n,expected\nn/a,2\n", `line 2: n: "n/a" is not a value of type float`},
		{number, "t.csv", "n,expected\n[1],2\n", "line 2: n: [1] cannot be written as a value of type float"},
		{number, "t.csv", "n,expected\n1,#DIV/0!\n", "a spreadsheet's error"},
		{number, "t.csv", "input,output\nf(1, 2),3\n", "line 2 has 3 cells under a header of 2"},
		{number, "t.csv", "Title\ninput,output\n\"f(1),3\nf(2),4\n", "line 3: extraneous or missing"},
		{number, "t.csv", "n,output,expected\n1,2,3\n", "both output and expected"},
		{number, "t.csv", "n,n,expected\n1,2,3\n", "two columns are named n"},
		{number, "t.csv", "x,y,expected\n1,2,3\n", "cannot tell which columns"},
		{number, "t.csv", "n,expected,error\n1,2,0.5\n", "neither an error's name nor"},
		{number, "t.csv", "n,expected\n1,1\n3,Fizz\n", `holds both "Fizz" and "1"`},
		{"f(s) -> str", "t.csv", "s,expected\na,b\nc,ValueError\n", "could be an error or text"},
		{"f(s: str)", "t.csv", "s,expected\na,1\n'b',2\n", "could be part of the text"},
		{"f(a, b)", "t.csv", "a,expected\n1,2\n", "gives the parameter b"},
		{"f(a, b)", "t.csv", "input,expected\n1,2\n", "input has no value for argument 2"},
		{"f(a, deep=False)", "t.csv", "a,recursive,expected\n1,true,2\n", `"recursive" could be the argument deep`},
		{"f(xs, reverse=False)", "t.json", `[{"input": [9, 4], "output": 4}]`, "could give f([9, 4]) or f(9, 4)"},
		{"f(s: str) -> int", "t.json", `[{"input": "\"a\"", "output": 1}]`, "could give"},
		{number, "t.json", `[{"input": {"n": 1, "deep": true}, "output": 1}]`, `f has no parameter "deep"`},
		{number, "t.json", `{"inputs": [1], "outputs": [[2]]}`, "could be a list, or the one value"},
		{number, "t.json", `{"name": "shop", "version": "1"}`, "no field gives a result"},
		{number, "t.json", "[\n{\"n\": 1,}]", "line 2 is not valid JSON"},
		{number, "t.json", "[1, 2]", "line 1: a case must be"},
		{number, "t.json", strings.Repeat(`{"cases": [`, 20) + strings.Repeat("]}", 20), "nested more than 16"},
		{"", "t.csv", "input,output\n1,2\n", "need the function's name"},
		{number, "t.csv", "n,expected\n" + strings.Repeat("1,2\n", maxRows+1), "more than 100000 rows"},
		{number, "t.json", "[" + strings.Repeat(`"",`, maxRows) + `""]`, "more than 100000 rows"},
		{number, "t.csv", "n,expected\n" + strings.Repeat(",", 2*maxCells), "1000000 cells"},
		{number, "t.xlsx", "PK", "save the cases as CSV"},
	} {
		_, err := shown(t, s.signature, s.name, s.content)
		assert.ErrorContains(t, err, s.want)
	}
}

func TestTextCellsStayText(t *testing.T) {
	language, f := function(t, "f(s: str) -> str")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a1 ,;\t\n\"#é[]")), 0, 8, -1).Draw(t, "text")
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
		require.NoError(t, w.WriteAll([][]string{{"s", "expected"}, {"some words", "more words"}, {text, "ok"}}))
		file, err := Read("t.csv", out.String(), language, f)
		require.NoError(t, err)
		assert.Equal(t, "f("+language.Quote(text)+")", file.Examples[1].Input)
	})
}

func FuzzRead(f *testing.F) {
	f.Add("a;b;expected;raises\n1;\"x\";[1];\n;;;E\n")
	f.Add("input\toutput\tcovers\nf(\"a\")\t2\tx\n(1, 'a')\t{1: None}\n")
	f.Add("| args | want |\n|--|--|\n| a = 1, b = '' | `2` |\nInput: 1\nOutput: 2\nf(1) == 2")
	f.Add(`{"cases": ["f(1)", [1, "", NaN], {"input": {"a": 1}, "output": {"error": 1}, "covers": ["x"]}, {"args": [1], "kwargs": {}, "raises": "E"}]}`)
	f.Add(`{"inputs": [[1]], "outputs": [[2]]}`)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for _, signature := range []string{"f(a: int, b: str = '')", "f(*a, **b)", "go: func f(a []int) (string, error)", ""} {
			language, function := function(t, signature)
			for _, name := range []string{"t.csv", "t.json", "t.md"} {
				file, _ := Read(name, text, language, function)
				for _, e := range file.Examples {
					require.LessOrEqual(t, e.Origin.Line, strings.Count(text, "\n")+1)
					require.True(t, e.Text != "" || e.Input != "" && (e.Output == "") != (e.Raises == ""), "%+v", e)
				}
			}
		}
	})
}

// BenchmarkRead reads 10,000 rows.
func BenchmarkRead(b *testing.B) {
	language, f := function(b, "def clip(text: str, width: int) -> str:")
	for name, content := range map[string]string{
		"t.csv":   "text,width,expected\n" + strings.Repeat("hello world,5,hello\n", 10_000),
		"t.jsonl": strings.Repeat(`{"input": ["hello world", 5], "output": "hello"}`+"\n", 10_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Read(name, content, language, f)
				require.NoError(b, err)
			}
		})
	}
}
