// Package report puts an evaluation into words, tables and plots. Every finding
// is worded from the numbers that it sits beside.
package report

import (
	"cmp"
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"exemplar/internal/eval"
)

//go:embed page.html
var page string

// section is one table or figure.
type section struct {
	Title string
	// Findings are ours, Paper is what the paper reports, and Note is the method.
	Findings    []string
	Paper, Note string
	// Tables start with their row of headings.
	Tables [][][]string
	// Code sets the tables in a fixed-width font.
	Code   bool
	Legend []key
	Plots  []template.HTML
}

// set is one data set, with the options that it was measured under.
type set struct {
	eval.Set
	opts eval.Options
}

// cells returns the arms under a limit.
func (s set) cells(limit eval.Limit) []eval.Cell {
	return slices.DeleteFunc(slices.Clone(s.Cells), func(c eval.Cell) bool { return c.Limit != limit })
}

// measured reports whether any problem has a value of m.
func (s set) measured(m eval.Measure) bool {
	return slices.ContainsFunc(s.Cells, func(c eval.Cell) bool { return c.Scores[m].N > 0 })
}

// sections has the paper's tables and figures only where the run took one of its measures.
func (s set) sections() []section {
	all := []section{s.summary()}
	asked := func(m eval.Measure) bool { return slices.Contains(s.opts.Measures, m) }
	for _, m := range s.opts.Measures {
		if m.RulesOut() {
			all = append(all, s.ruledOut(m))
		}
	}
	if asked(eval.Retry) {
		all = append(all, s.retries())
	}
	if asked(eval.Target) || asked(eval.Single) {
		return append(all, s.table1(), s.figure2(), s.figure3(), s.figure4(), s.figure5(), s.figure6(), s.figure7(), s.table2(), s.table3())
	}
	if asked(eval.Pass) {
		all = append(all, s.figure6())
	}
	return all
}

// HTML writes one page that needs no other file.
func HTML(w io.Writer, r *eval.Report) error {
	type part struct {
		Name     string
		Sections []section
	}
	var parts []part
	for _, one := range r.Sets {
		s := set{one, r.Options}
		parts = append(parts, part{s.Name, s.sections()})
	}
	t, err := template.New("page").Parse(page)
	if err != nil {
		return err
	}
	return t.Execute(w, map[string]any{"Setup": setup(r), "Sets": parts})
}

// Text writes each data set's summary for a terminal.
func Text(w io.Writer, r *eval.Report) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, one := range r.Sets {
		s := set{one, r.Options}
		fmt.Fprintf(out, "\n%s\n", one.Name)
		if len(s.Cells) > 0 {
			s.summary().print(out)
		}
		if slices.Contains(r.Options.Measures, eval.Retry) {
			s.retries().print(out)
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(out, "\nWarning: %s\n", warning)
	}
	return out.Flush()
}

func (s section) print(out io.Writer) {
	fmt.Fprintln(out)
	for _, table := range s.Tables {
		for _, row := range table {
			fmt.Fprintln(out, strings.Join(row, "\t"))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, strings.Join(append(s.Findings, s.Note), "\n"))
}

func setup(r *eval.Report) [][2]string {
	var splits []string
	for _, s := range r.Options.Splits {
		splits = append(splits, string(s))
	}
	rows := [][2]string{
		{"Scorer", r.Scorer},
		{"Generator", cmp.Or(r.Generator, "none")},
		{"Split", cmp.Or(list(splits), "all for suites and repositories, and else test")},
		{"Seed", fmt.Sprint(r.Options.Seed)},
	}
	if r.Options.PoolSize > 0 {
		rows = append(rows, [2]string{"Pools", fmt.Sprintf("at most %d cases", r.Options.PoolSize)})
	}
	for _, warning := range r.Warnings {
		rows = append(rows, [2]string{"Warning", warning})
	}
	if r.Options.Quick {
		rows = append(rows, [2]string{"Quick mode", "small samples, meant to check the set-up"})
	}
	return rows
}
