// Command recall measures how well package suite finds the tests of functions in
// real projects, against lists that were made by tracing and by compilers.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/testcase"
)

type options struct {
	Data    string `arg:"" type:"path" help:"A folder or a .tar.gz with the projects and their targets.json."`
	Only    string `help:"Measure only the targets whose language, project or function has this text."`
	Verbose bool   `short:"v" help:"List the tests that were missed or wrongly taken, and the rows that were lost."`
	Show    bool   `help:"Print every case and every skipped test."`
}

// target is a function with the tests that call it.
type target struct {
	Project, Language, Source, Function string
	Tests                               []test
}

type test struct {
	Path, Name string
	FirstLine  int `json:"first_line"`
	LastLine   int `json:"last_line"`
	// Rows counts the rows of its literal table, and is 1 or absent where it has none.
	Rows int
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Description("Measure the recall and precision with which tests are found."))
	command.FatalIfErrorf(run(context.Background(), opts, os.Stdout))
}

func run(ctx context.Context, opts options, out io.Writer) error {
	folder, remove, err := unpack(ctx, opts.Data)
	if err != nil {
		return err
	}
	defer remove()
	data, err := os.ReadFile(filepath.Join(folder, "targets.json"))
	if err != nil {
		return err
	}
	var targets []target
	if err := json.Unmarshal(data, &targets); err != nil {
		return fmt.Errorf("read targets.json: %w", err)
	}

	const cacheBytes = 1 << 30
	reader := suite.NewReader(cacheBytes)
	var all tally
	var languages []string
	byLanguage := map[string]*tally{}
	for _, t := range targets {
		if !strings.Contains(strings.Join([]string{t.Language, t.Project, t.Function}, " "), opts.Only) {
			continue
		}
		result, err := read(ctx, reader, filepath.Join(folder, t.Project), t)
		score, faults := judge(t, result.Examples)
		if err != nil {
			faults = []string{err.Error()}
		}
		if opts.Show || opts.Verbose && len(faults) > 0 {
			fmt.Fprintf(out, "%s %s: recall %.0f%%, precision %.0f%%\n", t.Project, t.Function, 100*score.recall, 100*score.precision)
			fmt.Fprint(out, indent(strings.Join(faults, "\n")))
		}
		if opts.Show {
			show(out, result)
		}
		if byLanguage[t.Language] == nil {
			byLanguage[t.Language], languages = &tally{}, append(languages, t.Language)
		}
		byLanguage[t.Language].add(score)
		all.add(score)
	}

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "language\ttargets\trecall\tprecision\trows\tas cases\tcases\tshort\t")
	for _, language := range languages {
		byLanguage[language].print(table, language)
	}
	all.print(table, "all")
	return table.Flush()
}

// read finds a target's cases as the command line does.
func read(ctx context.Context, reader *suite.Reader, root string, t target) (suite.Result, error) {
	disk, err := project.Open(root)
	if err != nil {
		return suite.Result{}, err
	}
	listing, err := disk.Folder(ctx, ".", suite.Wanted)
	if err != nil {
		return suite.Result{}, err
	}
	var files []suite.File
	for _, file := range listing.Files {
		files = append(files, suite.File{Path: file.Path, Read: file.Read})
	}
	return reader.Read(ctx, "", files, suite.Query{Source: path.Clean(t.Source), Function: t.Function})
}

func show(out io.Writer, result suite.Result) {
	fmt.Fprint(out, indent(result.Signature+"\n"+result.Description))
	var printed []string
	for _, e := range result.Examples {
		for _, piece := range e.Setup {
			if !slices.Contains(printed, piece) {
				printed = append(printed, piece)
				fmt.Fprint(out, "  set-up\n", indent(piece))
			}
		}
		fmt.Fprintf(out, "  %s %s:%d\n%s", e.Origin.Kind, e.Origin.Path, e.Origin.Line, indent(text(e)))
	}
	for _, skip := range result.Skipped {
		fmt.Fprintf(out, "  skipped %s:%d %s\n", skip.Path, skip.Line, skip.Reason)
	}
}

func text(e testcase.Example) string {
	switch {
	case e.Text != "":
		return e.Text
	case e.Raises != "":
		return strings.TrimSpace(e.Input + " raises " + e.Raises + " " + e.Message)
	}
	return e.Input + " == " + e.Output
}

func indent(text string) string {
	if text == "" {
		return ""
	}
	return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}
