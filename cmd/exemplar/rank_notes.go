package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"exemplar/api"
	"exemplar/internal/apijson"
)

// summarize says what was read, chosen and left out.
func (c *rankCmd) summarize(notes io.Writer, reply api.RankResponse) {
	entries := make([]api.Entry, len(reply.Ranking))
	for _, e := range reply.Ranking {
		entries[e.Index] = e
	}
	say := func(format string, args ...any) { fmt.Fprintln(notes, printable(fmt.Sprintf(format, args...))) }
	for _, file := range byFile(entries, reply.Skipped) {
		say("%s: read %s, skipped %d.", file.path, counted(file.cases, "case"), len(file.skipped))
		for _, line := range byReason(file.skipped) {
			say("  %s", line)
		}
	}
	if reply.Ranker == "" {
		return
	}
	say("%s chose %d of %s: %d tokens, in a prompt of %d.",
		reply.Ranker, len(reply.Selected), counted(len(entries), "case"), reply.ExampleTokens, reply.PromptTokens)
	if c.Explain {
		for _, i := range reply.Selected {
			say("  %s: %s", placeOf(entries[i]), cmp.Or(strings.Join(entries[i].Adds, "; "), "next in rank"))
		}
	}
	var tooLong []string
	for _, e := range entries {
		if e.Status == api.EntryStatusTooLong {
			tooLong = append(tooLong, placeOf(e))
		}
	}
	if tooLong != nil {
		say("Too long to fit: %s", abridged(tooLong))
	}
	for _, warning := range reply.Warnings {
		say("%s", warning)
	}
	switch reply.Degraded {
	case api.RankResponseDegradedDeadline:
		say("The deadline cut scoring short.")
	case api.RankResponseDegradedModelUnavailable:
		say("The model could not be reached, so this choice was made without it. Check --model-url.")
	}
}

func placeOf(e api.Entry) string {
	if e.Origin == nil {
		return fmt.Sprintf("examples[%d]", e.Index)
	}
	return apijson.Place(e.Origin.Path, e.Origin.Line)
}

// fileNotes is what became of one file.
type fileNotes struct {
	path    string
	cases   int
	skipped []api.Skip
}

func byFile(entries []api.Entry, skipped []api.Skip) (files []*fileNotes) {
	known := map[string]*fileNotes{}
	of := func(path string) *fileNotes {
		if known[path] == nil {
			known[path] = &fileNotes{path: path}
			files = append(files, known[path])
		}
		return known[path]
	}
	for _, e := range entries {
		if e.Origin != nil {
			of(e.Origin.Path).cases++
		}
	}
	for _, skip := range skipped {
		file := of(skip.Path)
		file.skipped = append(file.skipped, skip)
	}
	return files
}

func byReason(skipped []api.Skip) (said []string) {
	var reasons []string
	lines := map[string][]string{}
	for _, skip := range skipped {
		if lines[skip.Reason] == nil {
			reasons = append(reasons, skip.Reason)
		}
		lines[skip.Reason] = append(lines[skip.Reason], strconv.Itoa(skip.Line))
	}
	for _, reason := range reasons {
		at := lines[reason]
		if at[0] == "0" {
			said = append(said, "it "+reason)
		} else {
			said = append(said, fmt.Sprintf("%d skipped: %s (line %s)", len(at), reason, abridged(at)))
		}
	}
	return said
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func abridged(items []string) string {
	const most = 6
	items = slices.Compact(slices.Clone(items))
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// printable keeps a file's text from driving the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
