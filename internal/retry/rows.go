package retry

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// noRow is the row of an entry that could not be told.
	noRow = 0
	// everyRow is that of an entry which loops over all the rows itself.
	everyRow = -1
	// sampleRows is how many labels are enough to show that rows were shuffled.
	sampleRows = 50
)

// rowsOf returns the row that each of a test's entries stands for. A row's name
// or number settles it, or else its values in the entry's label. The entries'
// order counts only where none was filtered out, and the labels mostly agree with it.
func (m *matcher) rowsOf(t *test) []int {
	rows := make([]int, len(t.entries))
	cases := slices.DeleteFunc(slices.Clone(t.cases), func(s *subject) bool { return s.Origin.Row == 0 })
	hasFailure := slices.ContainsFunc(t.entries, func(e entry) bool { return len(e.Failures) > 0 })
	if len(cases) == 0 || !hasFailure {
		return rows
	}
	hasLabels := slices.ContainsFunc(t.entries, func(e entry) bool { return e.label != "" })
	byName, last := rowsByName(cases)
	varying := m.varying(cases)
	unnamed := slices.DeleteFunc(slices.Clone(cases), func(s *subject) bool { return s.Origin.RowName != "" })

	byRow := map[int][]*subject{}
	for _, s := range unnamed {
		byRow[s.Origin.Row] = append(byRow[s.Origin.Row], s)
	}

	var inOrder []int
	// support counts the labels that name the row in their place, less those that name only another.
	ordered, support, misplaced := true, 0, map[int]bool{}
	for i, e := range t.entries {
		// pytest names the row of an empty string test[].
		if e.label == "" && !strings.HasSuffix(e.Name, "[]") && (hasLabels || len(t.entries) == 1) {
			rows[i] = everyRow // a loop, or the parent of Go's subtests
			continue
		}
		inOrder = append(inOrder, i)
		rows[i] = numberedRow(t, e, byName)
		position := len(inOrder)
		_, inPlace := m.namedBy(e.label, byRow[position], varying)
		switch {
		case rows[i] != noRow:
			ordered = ordered && rows[i] == position
		case !ordered || position > sampleRows:
		case inPlace != nil || hasIndex(e.label, position-1):
			support++
		default:
			if _, elsewhere := m.namedBy(e.label, unnamed, varying); elsewhere != nil {
				support, misplaced[i] = support-1, true
			}
		}
	}
	ordered = ordered && (len(misplaced) == 0 || support > 0) && len(inOrder) == last
	for position, i := range inOrder {
		e := t.entries[i]
		switch {
		case ordered && !misplaced[i]:
			rows[i] = position + 1
		case rows[i] == noRow && len(e.Failures) > 0:
			rows[i], _ = m.namedBy(e.label, unnamed, varying)
		}
	}
	return rows
}

// indexedValue is how pytest labels a value that it does not print: by its parameter and its row, from 0.
var indexedValue = regexp.MustCompile(`(?:^|-)[A-Za-z_]{3,}(\d+)(?:-|$)`)

func hasIndex(label string, index int) bool {
	m := indexedValue.FindStringSubmatch(head(label))
	return m != nil && m[1] == strconv.Itoa(index)
}

// rowsByName maps the names that a runner would give rows to their numbers, and returns the last row's.
func rowsByName(cases []*subject) (byName map[string]int, last int) {
	byName = map[string]int{}
	repeats := map[string]int{}
	for i, s := range cases {
		name, row := s.Origin.RowName, s.Origin.Row
		// A row may give several cases, and each of a test's tables counts its rows anew.
		if i > 0 && row == cases[i-1].Origin.Row && name == cases[i-1].Origin.RowName {
			continue
		}
		last = max(last, row)
		if path.Ext(s.Origin.Path) == ".go" {
			name = goSubtestName(name, repeats)
		}
		if _, taken := byName[name]; taken {
			row = noRow
		}
		if name != "" {
			byName[name] = row
		}
	}
	return byName, last
}

// goSubtestName spells a name as the testing package does, which numbers those that repeat.
func goSubtestName(name string, repeats map[string]int) string {
	name = strings.ReplaceAll(name, " ", "_")
	before := repeats[name]
	repeats[name]++
	if before == 0 || name == "" {
		return name
	}
	return fmt.Sprintf("%s#%02d", name, before)
}

// rowNumber is the label of JUnit, of an unnamed Go subtest, or of rstest.
var rowNumber = regexp.MustCompile(`^(#|case_)?(\d+)(?:[:_].*)?$`)

func numberedRow(t *test, e entry, byName map[string]int) int {
	for _, label := range []string{e.label, unescapedID(e.label)} {
		if row, isNamed := byName[label]; isNamed {
			return row
		}
	}
	m := rowNumber.FindStringSubmatch(e.label)
	isJava := path.Ext(t.Path) == ".java"
	if m == nil || m[1] == "" && !isJava {
		return noRow
	}
	number, _ := strconv.Atoi(m[2])
	isJUnit4 := isJava && !strings.ContainsAny(e.Name[:len(e.Name)-len(e.label)], "({")
	if isJUnit4 || m[1] == "#" {
		return number + 1 // these count from 0
	}
	return number
}

// unescapedID undoes pytest's escapes, such as \xe9 for é.
func unescapedID(label string) string {
	var out strings.Builder
	for label != "" {
		r, _, rest, err := strconv.UnquoteChar(label, 0)
		if err != nil {
			r, rest = rune(label[0]), label[1:]
		}
		out.WriteRune(r)
		label = rest
	}
	return out.String()
}

// varying returns the values that set each row apart: its arguments, less those that all rows have.
func (m *matcher) varying(rows []*subject) map[*subject][]string {
	common := slices.Clone(m.values(rows[0]))
	for _, s := range m.charge(rows) {
		common = slices.DeleteFunc(common, func(value string) bool { return !slices.Contains(m.values(s), value) })
	}
	varying := make(map[*subject][]string, len(rows))
	for _, s := range rows {
		varying[s] = without(m.values(s), common)
	}
	return varying
}

// namedBy returns the rows whose arguments are all in a label, and the one of them that makes up
// most of it with its result, or noRow if none stands out. It returns none if a row that lacks an
// argument makes up more: a label leaves out those that the test keeps in a collection.
func (m *matcher) namedBy(label string, rows []*subject, varying map[*subject][]string) (best int, fitting []int) {
	spellings := slices.Compact([]string{label, unescapedID(label), strings.ReplaceAll(label, "_", " ")})
	var most, mostInFull, mostInPart int
	for _, s := range m.charge(rows) {
		length, isIn := 0, false
		for _, spelling := range spellings {
			rest, found := withoutValues(spelling, varying[s]...)
			rest, _ = withoutValues(rest, m.read(s).expected.content)
			length, isIn = max(length, len(spelling)-len(rest)), isIn || found
		}
		if !isIn || label == "" {
			mostInPart = max(mostInPart, length)
			continue
		}
		fitting, mostInFull = append(fitting, s.Origin.Row), max(mostInFull, length)
		switch {
		case length > most && len(varying[s]) > 0:
			best, most = s.Origin.Row, length
		case length == most && s.Origin.Row != best:
			best = noRow
		}
	}
	if mostInPart > mostInFull {
		return noRow, nil
	}
	return best, fitting
}

// withoutValues takes each value out of a text once, where it stands as a whole word,
// and reports whether it found them all.
func withoutValues(text string, values ...string) (rest string, found bool) {
	rest, found = text, true
	for _, value := range values {
		if at := indexWhole(rest, value); at >= 0 {
			rest = rest[:at] + rest[at+len(value):]
		} else {
			found = false
		}
	}
	return rest, found
}

func indexWhole(text, value string) int {
	for from := 0; from <= len(text); from++ {
		at := strings.Index(text[from:], value)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(value):])
		if !isAlphanumeric(before) && !isAlphanumeric(after) && before != '.' && after != '.' {
			return from
		}
	}
	return -1
}
