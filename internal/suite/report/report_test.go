package report

import (
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite testdata/expected")

// realReports returns what the real runners wrote, by file name. See testdata/remake.sh.
func realReports(t testing.TB) map[string]string {
	paths, err := filepath.Glob("testdata/reports/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	reports := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		reports[filepath.Base(path)] = string(data)
	}
	return reports
}

// finding is what was read from a failure's message.
func finding(f Failure) string {
	switch {
	case f.NotRaised:
		return "not raised"
	case f.Raised != "":
		return "raised " + f.Raised
	case f.Compared != nil:
		return fmt.Sprintf("«%s» «%s»", f.Compared[0], f.Compared[1])
	default:
		return "says " + f.Message
	}
}

func outline(report Report) string {
	var out strings.Builder
	for _, broken := range report.Broken {
		fmt.Fprintf(&out, "broken: %s\n", broken)
	}
	for _, entry := range report.Entries {
		fmt.Fprintf(&out, "%s | %s", entry.Class, entry.Name)
		if entry.Skipped {
			out.WriteString(" | skipped")
		}
		for _, failure := range entry.Failures {
			fmt.Fprintf(&out, "\n\t%s", finding(failure))
			for _, frame := range failure.Frames[:min(3, len(failure.Frames))] {
				fmt.Fprintf(&out, " @%s:%d", path.Base(frame.Path), frame.Line)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestRealReports(t *testing.T) {
	for name, text := range realReports(t) {
		t.Run(name, func(t *testing.T) {
			report, err := Parse(text)
			require.NoError(t, err)
			golden := filepath.Join("testdata/expected", name+".txt")
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(outline(report)), 0o600))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			assert.Equal(t, string(want), outline(report))

			onWindows, err := Parse("\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"))
			require.NoError(t, err)
			assert.Equal(t, report, onWindows)
		})
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for name, text := range realReports(t) {
		text = strings.TrimSpace(text)
		for end := 20; end < len(text); end += 97 {
			if strings.HasSuffix(strings.TrimSpace(text[:end]), "</testsuite>") && name == "surefire.xml" {
				continue // between two files
			}
			_, err := Parse(text[:end])
			require.ErrorIs(t, err, ErrCutOff, "%s cut at %d", name, end)
		}
	}
	lines := strings.SplitAfter(realReports(t)["go.json"], "\n")
	_, err := Parse(strings.Join(lines[:20], ""))
	assert.ErrorIs(t, err, ErrCutOff)
}

func TestMistakesNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                           "is empty",
		"FAILED tests/test_a.py::test":  "neither JUnit XML nor",
		`{"numFailedTests": 1}`:         "neither JUnit XML nor",
		"{\n\"tests\": []\n}":           "neither JUnit XML nor",
		"<html><body/></html>":          "neither JUnit XML nor",
		`<testsuites tests="0"/>`:       "lists no test",
		"<testsuite>\n<a></b>\n</test>": "not valid XML at line 2",
		`<!DOCTYPE a [<!ENTITY x "y">]><testsuite><testcase name="&x;"/></testsuite>`: "entities, which are never expanded",
		`<testsuite><testcase name="&x;"/></testsuite>`:                               "invalid character entity",
		"<testsuite><testcase>" + strings.Repeat("<a>", 1000):                         "elements deep",
		"{\"Action\":\"start\"}\n{oops\n{\"Action\":\"pass\"}":                        "at line 2",
		strings.Repeat(" ", MaxBytes+1):                                               "larger than 8 MiB",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestColoursAndOtherEncodings(t *testing.T) {
	report, err := Parse("<?xml version='1.0' encoding='UTF-16'?><testsuite><testcase name='a'><failure>Expected: \x1b[32m1&#27;[39m\nReceived: 2</failure></testcase></testsuite>")
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2"}, report.Entries[0].Failures[0].Compared)
}

func TestGoRunsThatEndEarly(t *testing.T) {
	for text, want := range map[string]string{
		`# p
./a.go:3:1: undefined: x
{"Action":"output","Package":"p","Output":"FAIL\tp [build failed]\n"}
{"Action":"fail","Package":"p"}`: "broken: ./a.go:3:1: undefined: x\n",
		`{"Action":"output","Package":"p","Output":"panic: in init\n"}
{"Action":"fail","Package":"p"}`: "broken: panic: in init\n",
		`{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestB","Output":"panic: test timed out after 1s\n"}
{"Action":"fail","Package":"p"}`: "p | TestA | skipped\np | TestB\n\traised panic: test timed out after 1s\n",
	} {
		report, err := Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, outline(report))
	}
}

func TestOtherWordings(t *testing.T) {
	for message, want := range map[string]string{
		"assert 'a == b' == 'c'":                            "«'a == b'» «'c'»",
		"AssertionError: why\nassert None is True":          "«None» «True»",
		"assert False\n +  where False = f(1)":              "«False» «True»",
		"assert not [1]":                                    "«[1]» «False»",
		"assert 1 in [2]":                                   "says assert 1 in [2]",
		"assert None is not None":                           "says assert None is not None",
		"AssertionError: Lists differ: [1] != [2]\n\n":      "«[1]» «[2]»",
		"AssertionError: 1.5 != 2 within 7 places":          "«1.5» «2»",
		"AssertionError: False is not true":                 "«False» «true»",
		"AssertionError: KeyError not raised":               "not raised",
		"decimal.InvalidOperation: bad":                     "raised InvalidOperation: bad",
		"StopIteration":                                     "raised StopIteration",
		"AssertionError: expected 1 to deeply equal 2":      "«1» «2»",
		"Error: expect(received).toBeNull()\n\nReceived: 3": "«null» «3»",
		"Error: expect(a).toBe(b)\n\n- Expected  - 1\n+ Received  + 1\n\n  a\n- b\n+ c":        `«"a\nb"» «"a\nc"»`,
		"java.lang.AssertionError: \nExpected: is <1>\n     but: was <2>":                      "«1» «2»",
		"Unexpected exception type thrown, expected: <java.A> but was: <java.lang.BException>": "raised BException",
		"panic: assertion failed: `(left == right)`\n  left: `1`,\n right: `2`":                "«1» «2»",
		"unexpected error: too long": "raised too long",
	} {
		assert.Equal(t, want, finding(newFailure(message, nil)), message)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range realReports(f) {
		if len(text) < 9000 {
			f.Add(text)
		}
	}
	f.Add("org.junit.ComparisonFailure: expected:<o[L]> but was:<o[l]>")
	f.Add("assert 'a...b' == 'a...c'\n  - axb\n  + axc")
	f.Fuzz(func(t *testing.T, text string) {
		sides := newFailure(splitFrames(text)).Compared
		require.Contains(t, []int{0, 2}, len(sides))
		report, err := Parse(text)
		require.Equal(t, err != nil, len(report.Entries)+len(report.Broken) == 0)
	})
}

// BenchmarkParse reads about 1 MB of each runner's report.
func BenchmarkParse(b *testing.B) {
	for _, name := range []string{"pytest.xml", "jest.xml", "go.json"} {
		text := realReports(b)[name]
		text = strings.Repeat(text, 1<<20/len(text))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := Parse(text)
				require.NoError(b, err)
			}
		})
	}
}
