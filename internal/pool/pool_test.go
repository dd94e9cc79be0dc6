package pool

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
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"exemplar/internal/apijson"
	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

const clip = "def clip(text: str, width: float) -> str:"

func target(t require.TestingT, signature string) (Target, *prompt.Builder) {
	b, err := prompt.New(prompt.Spec{Description: "Do it.", Signature: signature})
	require.NoError(t, err)
	return Target{Function: b.Function()}, b
}

// shown returns the cases as a prompt would show them, and then the skips.
func shown(t require.TestingT, b *prompt.Builder, file File) (lines []string) {
	for _, c := range file.Cases {
		read, err := b.Case(testcase.Example{Text: c.Text, Input: c.Input, Output: c.Output, Args: c.Args, Expected: c.Expected, Raises: c.Raises})
		require.NoError(t, err)
		lines = append(lines, read.Text)
	}
	for _, s := range file.Skipped {
		lines = append(lines, fmt.Sprintf("%d %s", s.Line, s.Reason))
	}
	return lines
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t *testing.T, signature, name, content string) []string {
	want, b := target(t, signature)
	file, err := Read(t.Context(), save(t, name, content), want)
	require.NoError(t, err)
	return shown(t, b, file)
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	want := []string{"clip('hello, world', 5) == 'hello'", "clip('café', 2.5) == 'ca'", "clip('007', 1200) == '007'", "clip('x', -1) raises ValueError"}
	paths, err := filepath.Glob("testdata/cases.*")
	require.NoError(t, err)
	require.Len(t, paths, 7)
	for _, path := range paths {
		t.Run(filepath.Ext(path), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
			require.NoError(t, err)
			for _, content := range []string{string(data), "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"), string(wide)} {
				assert.Equal(t, want, read(t, clip, strings.ToUpper(filepath.Base(path)), content))
			}
		})
	}
}

func TestTablesAndJSON(t *testing.T) {
	for _, tt := range []struct {
		signature, name, content string
		want                     []string
	}{
		{"f(a, b)", "t.csv", "My cases;;\n;;\nB;A; Expected Result\n1;2;TRUE\n\n;;\n(1, 2);false;[3]\nTotal;;3\n", []string{"f(2, 1) == True", "f(False, (1, 2)) == [3]", "8 is a row of totals"}},
		{"f(a, b)", "t.csv", "x,y,want\n1,two,3\n4,5,\n", []string{"f(1, 'two') == 3", "3 has no result"}},
		{"f(a, b=0)", "t.csv", "a,b,want\n1,,3\n,5,6\n", []string{"f(1) == 3", "3 has no value for argument 1"}},
		{"f(a, b)", "t.csv", "a,b,want\n1,,3\n", []string{"2 has no value for argument 2"}},
		{"f(s: str) -> str", "t.csv", "input,output\n a ,12\n,\nb,\n", []string{"f(' a ') == '12'", "f('b') == ''"}},
		{"f(s: str, n: int = 1)", "t.csv", "input,output\n\"'a', 2\",3\n'b',4\n", []string{"f('a', 2) == 3", "f('b') == 4"}},
		{"f(xs)", "t.csv", "input,output\n\"[1,2]\",3\n", []string{"f([1, 2]) == 3"}},
		{"f(a, b)", "t.csv", "args,output\n\"[1,2]\",3\n\"(1,), 2\",4\n", []string{"f(1, 2) == 3", "f((1,), 2) == 4"}},
		{"f(s)", "t.tsv", "input\toutput\nf(\"a\")\t\"b\"\ng(1)\t2\n", []string{`f("a") == 'b'`, "3 does not call f"}},
		{"f(s)", "t.csv", "text\nf(1) == 2\nelf(1) == 2\n", []string{"f(1) == 2", "3 does not call f"}},
		{"f(n: int) -> list", "t.json", `{"tests": [{"input": 8, "output": [2.0]},` + "\n" + `{"input": "9", "output": "(3, 3)"}, {"input": 1}]}`, []string{"f(8) == [2.0]", "f(9) == (3, 3)", "2 has no result"}},
		{"f(a, b)", "t.jsonl", `{"input": [1, "x"], "output": "y"}` + "\n" + `{"input": {"b": null, "a": 1}, "output": null}`, []string{"f(1, 'x') == 'y'", "f(1, None) == None"}},
		{"f(text)", "t.json", `["f(1) == 2", {"text": "f(2) == 3"}, {"args": [3], "expected": "4", "output": null, "raises": null}]`, []string{"f(1) == 2", "f(2) == 3", "f(3) == '4'"}},
		{"f(n)", "cases", "Cases of f\n// note\n>>>f(1) == 2\n", []string{"f(1) == 2", "1 does not call f"}},
	} {
		assert.Equal(t, tt.want, read(t, tt.signature, tt.name, tt.content), tt.content)
	}
}

func TestLabelsAndLines(t *testing.T) {
	want, _ := target(t, "f(n)")
	file, err := Read(t.Context(), save(t, "t.csv", "Title\nID,n,expected,pinned,covers,owner\n\nfirst,1,2,yes,a;b,ops\n"), want)
	require.NoError(t, err)
	require.Len(t, file.Cases, 1)
	c := file.Cases[0]
	assert.Equal(t, []any{4, "first", true, []string{"a", "b"}, []string{"owner"}}, []any{c.Line, c.ID, c.Pinned, c.Covers, file.Ignored})
}

func TestMistakesNameTheirCause(t *testing.T) {
	want, _ := target(t, "f(n: float)")
	for _, tt := range [][3]string{
		{"t.csv", "1,2\n3,4\n", "no header row"},
		{"t.csv", "n;expected\n1,5;2\n", `line 2: n: "1,5" could mean several things`},
		{"t.csv", "n,expected\n(1),2\n", "could mean several things"},
		{"t.csv", "n,expected\nn/a,2\n", `line 2: n: "n/a" is not a value of type float`},
		{"t.csv", "input,output\nf(1, 2),3\n", "line 2 has 3 cells under a header of 2"},
		{"t.csv", "Title\ninput,output\nf(\"a\"),3\n", `line 3: bare "`},
		{"t.csv", "n,output,expected\n1,2,3\n", "both output and expected"},
		{"t.json", "[\n{\"n\": 1,}]", "line 2 is not valid JSON"},
		{"t.json", "[[1, 2]]", "line 1: a case must be"},
		{"t.txt", "f('caf\xe9') == 1", "not UTF-8"},
		{"t.txt", strings.Repeat("\n", apijson.MaxBody+1), "larger than 16 MiB"},
		{"t.csv", "n,expected\n" + strings.Repeat("1,2\n", maxRecords+1), "more than 100000 rows"},
		{"t.json", "[" + strings.Repeat(`"",`, maxRecords) + `""]`, "more than 100000 rows"},
		{"t.xlsx", "PK", "save the cases as CSV"},
		{"t.py", "x = 1\ndef test(:\n", "line 2: invalid syntax"},
		{"t.py", "for a in range(999):\n for b in range(999):\n" + strings.Repeat("  import m\n", 50), "unroll"},
	} {
		_, err := Read(t.Context(), save(t, tt[0], tt[1]), want)
		assert.ErrorContains(t, err, tt[0]+": ")
		assert.ErrorContains(t, err, tt[2])
	}
}

func TestTextCellsStayText(t *testing.T) {
	want, _ := target(t, "f(s: str) -> str")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a1 ,;\t\n\"'#=é")), 0, 8, -1).Draw(t, "text")
		var out strings.Builder
		w := csv.NewWriter(&out)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
		require.NoError(t, w.WriteAll([][]string{{"s", "expected"}, {"some words", "more words"}, {text, "ok"}}))
		file, err := readTable(out.String(), want)
		require.NoError(t, err)
		var args []string
		require.NoError(t, json.Unmarshal(file.Cases[1].Args, &args))
		assert.Equal(t, []string{text}, args)
	})
}

func FuzzTableAndJSON(f *testing.F) {
	f.Add("a;b;expected;raises\n1;\"x\";[1];\n;;;E\n")
	f.Add("input\toutput\tcovers\nf(\"a\")\t2\tx\n")
	f.Add(`{"cases": ["f(1)", {"input": {"a": 1}, "output": null, "covers": ["x"]}, {"args": [1], "raises": "E"}]}`)
	want, _ := target(f, "f(a: int, b: str = '')")
	f.Fuzz(func(t *testing.T, text string) {
		for _, reader := range []func(string, Target) (File, error){readTable, readJSON} {
			file, _ := reader(text, want)
			for _, c := range file.Cases {
				require.LessOrEqual(t, c.Line, strings.Count(text, "\n")+1)
				require.True(t, c.Args == nil || c.Args[0] == '[')
			}
		}
	})
}
