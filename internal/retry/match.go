package retry

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/report"
	"exemplar/internal/testcase"
)

// maxWork bounds how many times a failure is held against a case. Past it the
// remaining failures stay unmatched, so that a huge report costs no more than a second or so.
const maxWork = 5_000_000

// matcher marks the examples that a report's failures belong to.
type matcher struct {
	lang     *lang.Language
	reader   *testcase.Reader
	examples []testcase.Example
	subjects []*subject
	tests    []*test
	work     int
	prints   map[string]printed
	accounts map[string]string
}

func newMatcher(language *lang.Language, function lang.Function, examples []testcase.Example) *matcher {
	m := &matcher{lang: language, reader: testcase.NewReader(language, function), examples: examples}
	m.prints, m.accounts = map[string]printed{}, map[string]string{}
	type testKey struct {
		path, scope, name string
		line              int
	}
	byKey := map[testKey]*test{}
	for i := range examples {
		s := &subject{Example: &examples[i]}
		m.subjects = append(m.subjects, s)
		origin := s.Origin
		if origin.Test == "" {
			continue
		}
		key := testKey{origin.Path, strings.Join(origin.Scope, "\n"), origin.Test, origin.TestLine}
		if byKey[key] == nil {
			byKey[key] = &test{Origin: origin}
			m.tests = append(m.tests, byKey[key])
		}
		byKey[key].cases = append(byKey[key].cases, s)
	}
	return m
}

// match marks the cases that failed, and returns the failures that are no case's.
func (m *matcher) match(entries []report.Entry) (strays []stray) {
	newTestIndex(m.lang, m.tests).assign(entries)
	claims := map[*report.Failure][]*subject{}
	known := map[*report.Entry]bool{}
	for _, t := range m.tests {
		rows := m.rowsOf(t)
		for i, e := range t.entries {
			known[e.Entry] = true
			for k := range e.Failures {
				if s := m.caseIn(t, rows[i], e.Failures[k]); s != nil {
					claims[&e.Failures[k]] = append(claims[&e.Failures[k]], s)
				}
			}
		}
	}
	for i := range entries {
		e := &entries[i]
		for k, f := range e.Failures {
			owners := claims[&e.Failures[k]]
			if !known[e] {
				owners = m.casesElsewhere(e, f)
			}
			if len(owners) == 1 && !f.InFixture {
				m.mark(owners[0], f)
			} else {
				strays = append(strays, stray{e.Name, f})
			}
		}
	}
	return strays
}

func (m *matcher) mark(s *subject, f report.Failure) {
	if s.Gave != "" {
		return
	}
	s.Failed = true
	s.Gave, _ = m.judge(s, f)
	if statement := m.failingStatement(s, f); statement != "" {
		s.Gave += ", at: " + cut(statement, maxShown)
	}
}

// caseIn returns the case of a test that a failure belongs to, or nil. row is
// the row that the failure's entry stands for.
func (m *matcher) caseIn(t *test, row int, f report.Failure) *subject {
	lines := t.linesIn(f)
	var onLine, offLine, inRows, whole []*subject
	for _, s := range m.charge(t.cases) {
		switch {
		case s.Origin.Row > 0:
			if (row == everyRow || row == noRow || s.Origin.Row == row) && !s.isCheckedElsewhere(f, lines) {
				inRows = append(inRows, s)
			}
		case s.Origin.Kind == testcase.Test:
			whole = append(whole, s)
		case s.spans(lines):
			onLine = append(onLine, s)
		default:
			offLine = append(offLine, s)
		}
	}
	switch {
	case onLine != nil:
		return m.caseAmong(onLine, f, sole)
	case inRows != nil && (row == noRow || row == everyRow && !isOneRow(inRows)):
		return m.caseAmong(inRows, f, func(possible []*subject) *subject { return m.rowByMessage(inRows, possible, f) })
	case inRows != nil && f.Raised != "":
		return m.caseAmong(inRows, f, func([]*subject) *subject { return cmp.Or(sole(inRows), m.caseThatRaised(inRows, lines)) })
	case inRows != nil:
		return m.caseAmong(inRows, f, sole)
	case len(whole) > 1:
		return sole(slices.DeleteFunc(whole, func(s *subject) bool { return !s.spans(lines) }))
	case len(whole) == 1 && (whole[0].Origin.Line <= t.TestLine || whole[0].spans(lines)):
		return whole[0]
	case f.Raised != "" && len(t.cases) > 1:
		return m.caseThatRaised(offLine, lines)
	}
	return m.onlyCase(t, f, lines)
}

// onlyCase returns a test's one case, if a failure may be its own. That may name no line of the
// case, as when the function panics, or one before it, where a variable was given the result.
func (m *matcher) onlyCase(t *test, f report.Failure, lines []int) *subject {
	s := sole(t.cases)
	if s == nil || s.Origin.Row > 0 {
		return nil
	}
	inOtherCheck := slices.ContainsFunc(lines, func(line int) bool {
		return line > s.Origin.Line && f.Raised == "" || line >= t.TestLine && f.Compared != nil
	})
	if inOtherCheck {
		return nil
	}
	return sole(m.possible(t.cases, f))
}

// caseAmong returns the case that choose finds, given those that a failure may be of. If it
// finds none they are suspects, and all of the cases are where the failure rules out each.
func (m *matcher) caseAmong(cases []*subject, f report.Failure, choose func(possible []*subject) *subject) *subject {
	possible := m.possible(cases, f)
	if found := choose(possible); found != nil || f.InFixture {
		return found
	}
	if possible == nil {
		possible = cases
	}
	for _, s := range m.charge(possible) {
		s.Suspect = true
	}
	return nil
}

// caseThatRaised returns the case whose assertion an error came from. If it came from a
// call whose result several cases check, each of them fails, and the first stands for all.
func (m *matcher) caseThatRaised(cases []*subject, lines []int) *subject {
	var checked, called []*subject
	for _, s := range m.charge(cases) {
		if anyBetween(lines, s.Origin.CheckLine, s.Origin.CheckEndLine) {
			checked = append(checked, s)
		} else if anyBetween(lines, s.Origin.CallLine, s.Origin.CallEndLine) {
			called = append(called, s)
		}
	}
	isOtherCall := func(s *subject) bool { return !slices.Equal(m.values(s), m.values(called[0])) }
	if checked != nil || called == nil || slices.ContainsFunc(called, isOtherCall) {
		return sole(checked)
	}
	return called[0]
}

func isOneRow(cases []*subject) bool {
	return !slices.ContainsFunc(cases, func(s *subject) bool { return s.Origin.Row != 1 })
}

// hasGap reports whether some row gave no case, and so may be the one that failed.
func hasGap(rows []*subject) bool {
	last := 0
	for _, s := range rows {
		if s.Origin.Row > last+1 {
			return true
		}
		last = max(last, s.Origin.Row)
	}
	return false
}

// possible returns the cases that a failure confirms, or else those that it does not rule out.
func (m *matcher) possible(cases []*subject, f report.Failure) []*subject {
	byVerdict := map[verdict][]*subject{}
	for _, s := range m.charge(cases) {
		_, v := m.judge(s, f)
		byVerdict[v] = append(byVerdict[v], s)
	}
	if byVerdict[confirmed] != nil {
		return byVerdict[confirmed]
	}
	return byVerdict[undecided]
}

// diffLine is one of a diff, which repeats the compared values. pytest's "+  where" is none.
var diffLine = regexp.MustCompile(`(?m)^\s*(?:[-?].*|\+ ?\S.*)$`)

// rowByMessage finds a failure's row from the values in its message, where its entry does not tell.
func (m *matcher) rowByMessage(rows, possible []*subject, f report.Failure) *subject {
	if f.Raised != "" {
		return nil // an error's text may hold any value
	}
	if len(possible) == 1 && !hasGap(rows) {
		if _, v := m.judge(possible[0], f); v == confirmed {
			return possible[0]
		}
	}
	message := diffLine.ReplaceAllString(head(f.Message), "")
	if m.read(rows[0]).isEquation {
		// The compared values are results, though one may look like another row's argument.
		for _, side := range f.Compared {
			if at := strings.LastIndex(message, side); at >= 0 {
				message = message[:at] + message[at+len(side):]
			}
		}
	}
	row, _ := m.namedBy(message, possible, m.varying(rows))
	return sole(slices.DeleteFunc(slices.Clone(possible), func(s *subject) bool { return s.Origin.Row != row }))
}

// casesElsewhere finds the cases of a failure whose test has none under its
// name: a doctest, a test with a computed title, a case that a caller named
// after the test, or a row of a data file that the test loads.
func (m *matcher) casesElsewhere(e *report.Entry, f report.Failure) (found []*subject) {
	_, label, _ := strings.Cut(strings.Replace(e.Name, "/", "[", 1), "[")
	label = strings.TrimSuffix(label, "]")
	for _, s := range m.charge(m.subjects) {
		isNamed := s.ID != "" && (s.ID == e.Name || s.ID == label)
		isOnLine := s.Origin.Row == 0 && slices.ContainsFunc(f.Frames, func(frame report.Frame) bool {
			return s.spans([]int{frame.Line}) && isSameFile(frame.Path, s.Origin.Path)
		})
		isData := s.Origin.Test == "" && s.Origin.Kind != testcase.Doctest && label != ""
		if !isNamed && !isOnLine && !isData {
			continue
		}
		_, v := m.judge(s, f)
		switch {
		case isNamed || isOnLine && s.Origin.Kind == testcase.Doctest:
			if v != ruledOut {
				found = append(found, s)
			}
		case v == confirmed:
			if _, isInLabel := withoutValues(label, m.values(s)...); isOnLine || isInLabel && len(m.values(s)) > 0 {
				found = append(found, s)
			}
		}
	}
	return found
}

// charge returns the cases, or none once the work allowed has been done.
func (m *matcher) charge(cases []*subject) []*subject {
	m.work += len(cases)
	if m.work > maxWork {
		return nil
	}
	return cases
}

func sole(cases []*subject) *subject {
	if len(cases) != 1 {
		return nil
	}
	return cases[0]
}
