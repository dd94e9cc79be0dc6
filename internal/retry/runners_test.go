package retry_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/lang"
	"exemplar/internal/retry"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/testcase"
)

var update = flag.Bool("update", false, "rewrite testdata")

// samples holds small projects with a wrong attempt, and what the real runners reported of them.
const samples = "../suite/report/testdata"

// retried reads a function's tests from a sample project and applies a report to them.
func retried(t *testing.T, folder, source, function, reportName string) string {
	disk, err := project.Confine(filepath.Join(samples, folder))
	require.NoError(t, err)
	defer disk.Close()
	listing, err := disk.Folder(t.Context(), ".", nil)
	require.NoError(t, err)
	var files []suite.File
	for _, file := range listing.Files {
		text, err := file.Read()
		require.NoError(t, err)
		files = append(files, suite.File{Path: file.Path, Text: text})
	}
	read, err := suite.NewReader(0).Read(t.Context(), "", files, suite.Query{Source: source, Function: function})
	require.NoError(t, err)

	report, err := os.ReadFile(filepath.Join(samples, "reports", reportName))
	require.NoError(t, err)
	language, called := lang.Find(read.Language), lang.Unknown(function[strings.LastIndex(function, ".")+1:])
	attempt, err := retry.Apply(language, called, read.Examples, string(report))
	require.NoError(t, err)

	var out strings.Builder
	for _, example := range attempt.Examples {
		c, err := testcase.NewReader(language, called).Read(example)
		require.NoError(t, err)
		fmt.Fprintf(&out, "%s:%d %s\n", filepath.Base(c.Origin.Path), c.Origin.Line, strings.ReplaceAll(c.Text, "\n", `\n`))
		if c.Failed {
			fmt.Fprintf(&out, "\t<- %s\n", c.Gave)
		}
	}
	for _, note := range attempt.Notes {
		fmt.Fprintf(&out, "note: %s\n", note)
	}
	return out.String()
}

func TestReportsOfRealRunners(t *testing.T) {
	for _, tt := range []struct {
		folder, source     string
		functions, reports []string
	}{
		{"pytest", "clip.py", []string{"clip", "words"}, []string{"pytest.xml", "pytest-short.xml", "pytest-broken.xml"}},
		{"node/jest", "clip.js", []string{"clip", "words"}, []string{"jest.xml", "jest-broken.xml"}},
		{"node/vitest", "clip.ts", []string{"clip", "words"}, []string{"vitest.xml", "vitest-broken.xml"}},
		{"go", "clip/clip.go", []string{"Clip", "Words"}, []string{"go.json", "go-panic.json", "go-broken.json"}},
		{"maven", "src/main/java/sample/Text.java", []string{"Text.clip", "Text.words"}, []string{"surefire.xml"}},
		{"nextest", "src/lib.rs", []string{"clip", "words"}, []string{"nextest.xml"}},
	} {
		for _, report := range tt.reports {
			t.Run(report, func(t *testing.T) {
				var got string
				for _, function := range tt.functions {
					got += "== " + function + "\n" + retried(t, tt.folder, tt.source, function, report)
				}
				golden := filepath.Join("testdata", report+".txt")
				if *update {
					require.NoError(t, os.WriteFile(golden, []byte(got), 0o600))
				}
				want, err := os.ReadFile(golden)
				require.NoError(t, err)
				assert.Equal(t, string(want), got)
			})
		}
	}
}
