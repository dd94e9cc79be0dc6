package suite

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/walk"
)

// likeliestLanguage returns the source's language, or that of the most files that
// name the function, or that of a pasted test. Data alone is taken to be Python's.
func (s *fileSet) likeliestLanguage(query Query) string {
	if language := lang.ForPath(query.Source); language != nil {
		return language.Name
	}
	_, name := splitName(query.Function)
	votes := map[string]int{}
	best := ""
	for _, e := range s.entries {
		language := lang.ForPath(e.path)
		if language == nil {
			continue
		}
		votes[language.Name]++
		if walk.HasWord(e.text(), name) {
			votes[language.Name] += len(s.entries)
		}
		if votes[language.Name] > votes[best] {
			best = language.Name
		}
	}
	if best != "" {
		return best
	}
	for _, e := range s.entries {
		if language := s.pastedLanguage(e); language != "" {
			return language
		}
	}
	return lang.Python
}

// pastedLanguage returns the language of a text that is test code, or "".
func (s *fileSet) pastedLanguage(e *entry) string {
	if !e.Named || !mayBePasted(e.path) {
		return ""
	}
	for _, name := range lang.Names() {
		if adapter := adapterFor(name); adapter != nil && s.isCode(adapter, e) {
			return name
		}
	}
	return ""
}

// mayBePasted reports whether a file's name leaves open what it holds.
func mayBePasted(name string) bool { return path.Ext(name) == ".txt" || path.Ext(name) == "" }

var doctestPrompt = regexp.MustCompile(`(?m)^[ \t]*>>> `)

func hasDoctests(e *entry) bool {
	return strings.Contains(e.text(), ">>> ") && doctestPrompt.MatchString(e.text())
}

// isCode reports whether a text is tests in a language, rather than one case a line:
// it has a sound test, or assertions among other statements.
func (s *fileSet) isCode(adapter ir.Adapter, e *entry) bool {
	lowered, err := s.lower(adapter, e.path, e.text())
	if err != nil {
		return false
	}
	var asserts, others, broken bool
	for _, n := range lowered.Body {
		for inner := range n.Walk() {
			if inner.Is(ir.Test) && !inner.Has(ir.Broken) {
				return true
			}
			asserts = asserts || inner.Is(ir.Assert)
		}
		broken = broken || n.Has(ir.Broken)
		others = others || slices.Contains([]ir.Kind{ir.Assign, ir.Import, ir.Func, ir.Loop, ir.Block}, n.Kind) ||
			n.Is(ir.Assert) && strings.Contains(lowered.Source(n), "\n")
	}
	return asserts && others && !broken
}
