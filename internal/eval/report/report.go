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

// HTML writes one page that needs no other file.
func HTML(w io.Writer, r *eval.Report) error {
	type part struct {
		Name     string
		Sections []section
	}
	var parts []part
	for _, one := range r.Sets {
		s := set{one, r.Options}
		parts = append(parts, part{s.Name, []section{
			s.summary(), s.nearMisses(), s.table1(), s.figure2(), s.figure3(), s.figure4(),
			s.figure5(), s.figure6(), s.figure7(), s.table2(), s.table3(),
		}})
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
		summary := set{one, r.Options}.summary()
		fmt.Fprintf(out, "\n%s\n\n", one.Name)
		for _, table := range summary.Tables {
			for _, row := range table {
				fmt.Fprintln(out, strings.Join(row, "\t"))
			}
			fmt.Fprintln(out)
		}
		fmt.Fprintln(out, strings.Join(append(summary.Findings, summary.Note), "\n"))
	}
	return out.Flush()
}

func setup(r *eval.Report) [][2]string {
	var splits []string
	for _, s := range r.Options.Splits {
		splits = append(splits, string(s))
	}
	rows := [][2]string{
		{"Scorer", r.Scorer},
		{"Generator", cmp.Or(r.Generator, "none")},
		{"Split", list(splits)},
		{"Pools", fmt.Sprintf("at most %d cases, seed %d", r.Options.PoolSize, r.Options.Seed)},
	}
	if r.Options.Quick {
		rows = append(rows, [2]string{"Quick mode", "small samples, meant to check the set-up"})
	}
	return rows
}
