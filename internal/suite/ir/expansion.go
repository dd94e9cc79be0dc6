package ir

import (
	"sort"
	"strings"

	"exemplar/internal/suite/syntax"
)

// Origin says that the part of an expansion from the offset At on was made of what
// is at the offset From of the file.
type Origin struct{ At, From int }

// expansions holds the text that macros stand for, after the file's own.
type expansions struct {
	text    strings.Builder
	origins []Origin
}

// Append adds the expansion of a macro to the file's Text, so that nodes can have
// their spans in it, and returns its offset. Its lines are those of its origins, of
// which the first must be at its start.
func (f *File) Append(text string, origins []Origin) int {
	if f.expanded == nil {
		f.expanded = &expansions{}
		f.expanded.text.WriteString(f.Text)
	}
	f.expanded.text.WriteByte('\n')
	start := f.expanded.text.Len()
	f.expanded.text.WriteString(text)
	f.Text = f.expanded.text.String()
	for _, origin := range origins {
		f.expanded.origins = append(f.expanded.origins, Origin{At: start + origin.At, From: f.written(origin.From)})
	}
	return start
}

// AddComments adds the comments of the last expansion.
func (f *File) AddComments(comments []*syntax.Node) { f.comments = append(f.comments, comments...) }

// written returns the offset in the file's own text that an offset comes from.
func (f *File) written(offset int) int {
	if f.expanded == nil {
		return offset
	}
	origins := f.expanded.origins
	if next := sort.Search(len(origins), func(i int) bool { return origins[i].At > offset }); next > 0 {
		return origins[next-1].From
	}
	return offset
}
