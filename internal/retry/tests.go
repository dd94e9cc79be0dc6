package retry

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/report"
	"exemplar/internal/testcase"
)

// test is the cases that were read from one test, and the report's entries for it.
type test struct {
	testcase.Origin
	cases   []*subject
	entries []entry
	// affinity is how well the entries' class names the test's file.
	affinity int
}

// entry is a report's entry, with the part of its name that names a row.
type entry struct {
	*report.Entry
	label string
}

// testIndex finds the tests that an entry's name could mean.
type testIndex struct {
	byName map[string][]*test
	// byPattern holds the tests whose titles are filled in for each row.
	byPattern []patternedTest
	// byFile finds the tests of a file by its base name, for those whose titles are computed.
	byFile   map[string][]*test
	isScript bool
}

type patternedTest struct {
	*test
	pattern *regexp.Regexp
}

// placeholder is where Jest and Vitest, or a template string, put a row's values in a title.
var placeholder = regexp.MustCompile(`%[sdifjoOpc#$]|\$\{[^}]*\}|\$[\w.#]+`)

func newTestIndex(language *lang.Language, tests []*test) testIndex {
	index := testIndex{byName: map[string][]*test{}, isScript: language.Name == lang.JavaScript || language.Name == lang.TypeScript}
	index.byFile = map[string][]*test{}
	for _, t := range tests {
		if !index.isScript {
			name, _, _ := strings.Cut(t.Test, "/")
			index.byName[name] = append(index.byName[name], t)
			continue
		}
		title := fullTitle(strings.Join(append(slices.Clip(t.Scope), t.Test), " "))
		index.byName[title] = append(index.byName[title], t)
		index.byFile[path.Base(t.Path)] = append(index.byFile[path.Base(t.Path)], t)
		if parts := placeholder.Split(title, -1); len(parts) > 1 && len(title) < maxCompared {
			for i, part := range parts {
				parts[i] = regexp.QuoteMeta(strings.ReplaceAll(part, "%%", "%"))
			}
			if pattern, err := regexp.Compile("(?s)^" + strings.Join(parts, "(.*)") + "$"); err == nil {
				index.byPattern = append(index.byPattern, patternedTest{t, pattern})
			}
		}
	}
	return index
}

// fullTitle spells a title with its groups as Jest does, whichever runner gave it.
func fullTitle(title string) string { return strings.TrimSpace(strings.ReplaceAll(title, " > ", " ")) }

// named returns the tests with an entry's name, each with the entry's label for a row of it.
func (index testIndex) named(e *report.Entry) map[*test]string {
	found := map[*test]string{}
	add := func(name, label string) {
		for _, t := range index.byName[name] {
			found[t] = label
		}
	}
	switch name := e.Name; {
	case index.isScript:
		add(fullTitle(name), "")
		add(fullTitle(e.Class+" "+name), "") // Mocha and node:test keep the groups apart
		if len(found) == 0 {
			index.addPatterned(found, fullTitle(name))
		}
		if len(found) == 0 {
			index.addByStack(found, e)
		}
	case strings.Contains(name, "::") && !strings.Contains(name, "["):
		// Rust's modules come first, and the rows of a macro such as rstest last.
		parts := strings.Split(name, "::")
		add(parts[len(parts)-1], "")
		if len(found) == 0 {
			add(parts[len(parts)-2], parts[len(parts)-1])
		}
	default:
		end := strings.IndexAny(name+"/", "/[({")
		_, label, isIndexed := strings.Cut(name[end:], "[")
		if isIndexed && name[end] != '/' {
			add(name[:end], strings.TrimSuffix(label, "]"))
		} else {
			_, label, _ = strings.Cut(name[end:], "/")
			add(name[:end], label)
		}
	}
	return found
}

func (index testIndex) addPatterned(found map[*test]string, title string) {
	for _, p := range index.byPattern {
		if m := p.pattern.FindStringSubmatch(head(title)); m != nil {
			found[p.test] = strings.Join(m[1:], " ")
		}
	}
}

// addByStack finds the tests whose lines a failure ran through.
func (index testIndex) addByStack(found map[*test]string, e *report.Entry) {
	for _, f := range e.Failures {
		for _, frame := range f.Frames {
			for _, t := range index.byFile[path.Base(frame.Path)] {
				if t.TestLine <= frame.Line && frame.Line <= t.TestEndLine && isSameFile(frame.Path, t.Path) {
					found[t] = e.Name
				}
			}
		}
	}
}

// assign gives each test its entries. Of namesakes in several files or classes,
// a test takes those of the class that names its file best.
func (index testIndex) assign(entries []report.Entry) {
	for i := range entries {
		e := &entries[i]
		for t, label := range index.named(e) {
			affinity, agrees := t.affinityTo(e)
			if !agrees || affinity < t.affinity {
				continue
			}
			if affinity > t.affinity {
				t.entries, t.affinity = nil, affinity
			}
			t.entries = append(t.entries, entry{e, label})
		}
	}
}

// affinityTo says how well an entry with the test's name agrees with its file and scope.
func (t *test) affinityTo(e *report.Entry) (affinity int, agrees bool) {
	extension := path.Ext(t.Path)
	module := segments(strings.TrimSuffix(t.Path, extension))
	class := strings.FieldsFunc(e.Class, func(r rune) bool { return strings.ContainsRune("./$:", r) })
	switch extension {
	case ".py":
		// The module comes first, and then the classes.
		inModule := len(class) - len(t.Scope)
		return 0, inModule > 0 && slices.Equal(class[inModule:], t.Scope) && endAlike(class[:inModule], module)
	case ".java":
		outer := len(class) - max(len(t.Scope), 1)
		if outer < 0 || len(t.Scope) > 0 && !slices.Equal(class[outer:], t.Scope) {
			return 0, false
		}
		return commonSuffix(class[:outer], module[:len(module)-1]), len(t.Scope) > 0 || class[outer] == module[len(module)-1]
	case ".go":
		// A folder and an import path share their end. The module's own package has the shortest path.
		const perSegment = 100
		return perSegment*(1+commonSuffix(segments(e.Class), module[:len(module)-1])) - len(segments(e.Class)), true
	case ".rs":
		return t.affinityInRust(e, class, module)
	}
	file := e.File
	if file == "" && path.Ext(e.Class) == extension {
		file = e.Class
	}
	if file != "" {
		return 0, isSameFile(file, t.Path)
	}
	// Jest names the file only in a failure's stack.
	return 0, !slices.ContainsFunc(e.Failures, func(f report.Failure) bool { return len(f.Frames) > 0 && t.linesIn(f) == nil })
}

// affinityInRust compares a test's file and modules with its crate and its path in that.
func (t *test) affinityInRust(e *report.Entry, crate, file []string) (affinity int, agrees bool) {
	modules := strings.Split(e.Name, "::")
	modules = modules[:max(slices.Index(modules, t.Test), 0)]
	outside := len(modules) - len(t.Scope)
	if outside < 0 || !slices.Equal(modules[outside:], t.Scope) {
		return 0, false
	}
	stem := file[len(file)-1]
	isTop := stem == "lib" || stem == "main"
	if isTop || stem == "mod" {
		file = file[:len(file)-1]
	}
	whole := slices.Concat(crate, modules[:outside])
	for _, name := range file {
		if slices.Contains(whole, name) {
			affinity++
		}
	}
	return affinity, isTop && outside == 0 || commonSuffix(whole, file) > 0
}

// linesIn returns the lines of the test's file that a failure names.
func (t *test) linesIn(f report.Failure) (lines []int) {
	for _, frame := range f.Frames {
		if isSameFile(frame.Path, t.Path) {
			lines = append(lines, frame.Line)
		}
	}
	return lines
}

// isSameFile compares paths that may start from different folders.
func isSameFile(a, b string) bool {
	return path.Base(a) == path.Base(b) && endAlike(segments(a), segments(b))
}

func segments(name string) []string {
	parts := slices.DeleteFunc(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), func(part string) bool {
		return part == "" || part == "." || part == ".."
	})
	if len(parts) == 0 {
		return []string{""}
	}
	return parts
}

// endAlike reports whether one list is the end of the other.
func endAlike(a, b []string) bool { return commonSuffix(a, b) == min(len(a), len(b)) }

func commonSuffix(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
