package retry

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"exemplar/internal/lang"
	"exemplar/internal/suite/report"
	"exemplar/internal/testcase"
)

// subject is an example that a failure may belong to.
type subject struct {
	*testcase.Example
	// facts is nil until the example has been read, which most never need to be.
	facts *facts
}

// facts is what a failure's message can be held against.
type facts struct {
	expectsError, isEquation bool
	// expected is the result, and arguments the strings and numbers that the call is given.
	expected  printed
	arguments []string
}

// printed is a value in the forms by which a runner's print of it is recognized.
type printed struct {
	text string
	// key is equal for equal literals, and empty for anything else.
	key string
	// content is that of a string, and leaves the words and numbers of any value.
	content, leaves string
	// isBytes is set for a string that is no text, and so cannot be quoted as one.
	isString, isBytes bool
	// items are those of a list, without quotes.
	items []string

	// The rest is known only of what a runner printed. bare is that without any afterthought, and
	// mayBeReordered is set for a part of a map or a set, whose keys the runner may have sorted.
	bare           string
	mayBeReordered bool
}

// verdict is how a failure's message bears on a case.
type verdict int

const (
	undecided verdict = iota
	confirmed
	ruledOut
)

func (s *subject) spans(lines []int) bool {
	return anyBetween(lines, s.Origin.Line, max(s.Origin.Line, s.Origin.EndLine))
}

func anyBetween(lines []int, from, to int) bool {
	return slices.ContainsFunc(lines, func(line int) bool { return from <= line && line <= to })
}

// isCheckedElsewhere reports whether a row's failure is that of another assertion
// than the case's. An error before the assertion may still be its call's.
func (s *subject) isCheckedElsewhere(f report.Failure, lines []int) bool {
	from, to := s.Origin.CheckLine, s.Origin.CheckEndLine
	if f.Raised != "" {
		from = s.Origin.TestLine
	}
	return to > 0 && lines != nil && !anyBetween(lines, from, to)
}

// failingStatement returns the line of a whole test that a failure names, with those that
// close its brackets, up to any block that it opens. It is empty if there is none.
func (m *matcher) failingStatement(s *subject, f report.Failure) string {
	const most = 8 // lines
	lines := strings.Split(s.Text, "\n")
	at := slices.IndexFunc(f.Frames, func(frame report.Frame) bool {
		return frame.Line > s.Origin.TestLine && s.spans([]int{frame.Line}) && isSameFile(frame.Path, s.Origin.Path)
	})
	if at < 0 || s.Origin.Kind != testcase.Test || len(lines) != s.Origin.EndLine-s.Origin.Line+1 {
		return ""
	}
	lines = lines[f.Frames[at].Line-s.Origin.Line:]
	for n := range min(len(lines), most) {
		lines[n] = strings.TrimSpace(lines[n])
		if strings.HasSuffix(lines[n], " {") || m.lang.Lex(strings.Join(lines[:n+1], "\n")).Balanced() {
			return strings.Join(lines[:n+1], " ")
		}
	}
	return lines[0]
}

func (m *matcher) read(s *subject) *facts {
	if s.facts != nil {
		return s.facts
	}
	c, _ := m.reader.Read(*s.Example) // ranking reports an example that cannot be read
	s.facts = &facts{expectsError: c.Raises != "", isEquation: c.Output != "", expected: m.print(c.Output)}
	switch {
	case c.Whole && s.Origin.Row > 0:
		s.facts.arguments = m.literalsIn(c.Text) // the text is the row
	case len(c.Calls) > 0:
		s.facts.arguments = appendScalars(nil, &c.Calls[0])
	}
	// A short value may stand within a longer one.
	slices.SortStableFunc(s.facts.arguments, func(a, b string) int { return len(b) - len(a) })
	return s.facts
}

// appendScalars adds the strings, numbers and constants that a call is given,
// also by way of its receiver and of other calls. Runners put these in a row's name, but not collections.
func appendScalars(scalars []string, v *lang.Value) []string {
	if v.Kind >= lang.Null && v.Kind <= lang.String {
		return append(scalars, v.Text)
	}
	if v.Kind != lang.Call {
		return scalars
	}
	if v.Receiver != nil {
		scalars = appendScalars(scalars, v.Receiver)
	}
	for i := range v.Items {
		scalars = appendScalars(scalars, &v.Items[i])
	}
	return scalars
}

func (m *matcher) literalsIn(source string) (literals []string) {
	code := m.lang.Lex(source)
	for i, t := range code.Tokens {
		if t.Kind == lang.TokenString || t.Kind == lang.TokenNumber {
			literals = append(literals, code.Slice(i, i+1).Value().Text)
		}
	}
	return literals
}

func (m *matcher) values(s *subject) []string { return m.read(s).arguments }

var (
	// typeNames are what source has and a print may not: []int{, List.of(, vec![, Array [.
	typeNames = regexp.MustCompile(`(?:new )?(?:\[\d*\]|map\[\w+\])*[\w.:<>]+!?(?:\[\])*[({\[]|\.to_(?:string|owned)\(\)`)
	// abridgement is where a runner has left out the middle or the end of a long value.
	abridgement  = regexp.MustCompile(`\.\.\.|…|\[\d+ chars\]`)
	afterthought = regexp.MustCompile(` \(.*\)$`)
	nothing      = strings.NewReplacer("none", "null", "nil", "null")
)

func (m *matcher) print(text string) printed {
	text, _, _ = strings.Cut(text, " ± ")
	p := printed{text: text, content: text}
	v := m.lang.ParseValue(text)
	if v.Literal {
		p.key = string(m.lang.AppendValueKey(nil, &v))
	}
	if v.IsText() && v.Wrapper == "" {
		p.content, p.isString, p.isBytes = v.Text, true, v.Kind == lang.Bytes || !utf8.ValidString(v.Text)
	}
	if v.Kind == lang.List && v.Literal {
		for _, item := range v.Items {
			p.items = append(p.items, item.Text)
		}
	}
	if v.IsNumber() {
		p.leaves = strconv.FormatFloat(v.Number, 'g', -1, 64)
		return p
	}
	p.leaves = nothing.Replace(strings.ToLower(only(typeNames.ReplaceAllString(head(text), ""), isAlphanumeric)))
	return p
}

// likeness grades how surely a runner's print is of the expected value, from 0 for not at all.
func likeness(expected, side printed) int {
	switch {
	case expected.key != "" && expected.key == side.key:
		return 4
	case expected.isString && (side.text == expected.content || side.isString && side.content == expected.content):
		return 3
	case expected.items != nil && side.key == "" && isBareList(side.text, expected.items):
		return 3
	case isAbridged(side.content, expected.content):
		return 2
	case expected.isString || expected.key != "" && side.key != "":
		return 0
	case expected.leaves == side.leaves:
		return 1
	}
	return 0
}

// isBareList reports whether a text is a list as Java or Go prints it, with no quotes around its strings.
func isBareList(text string, items []string) bool {
	return text == "["+strings.Join(items, ", ")+"]" || text == "["+strings.Join(items, " ")+"]"
}

func isAbridged(short, whole string) bool {
	parts := abridgement.Split(head(short), -1)
	if len(parts) < 2 {
		return false
	}
	plain := func(text string) string { return only(text, isAlphanumeric) }
	whole = plain(whole)
	return strings.HasPrefix(whole, plain(parts[0])) && strings.HasSuffix(whole, plain(parts[len(parts)-1])) &&
		!slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(whole, plain(part)) })
}

// judge holds a failure against a case. gave is what the attempt gave, if the
// failure is the case's: a value only where the other one that was compared is
// the case's result, and otherwise the runner's own words.
func (m *matcher) judge(s *subject, f report.Failure) (gave string, v verdict) {
	c := m.read(s)
	switch {
	case f.NotRaised && c.expectsError:
		return noError, confirmed
	case f.NotRaised && c.isEquation:
		return "", ruledOut
	case f.Raised != "":
		return "raised " + f.Raised, undecided
	case f.Compared == nil || !c.isEquation:
		return m.account(f), undecided
	}
	a, b := m.printOnce(f.Compared[0]), m.printOnce(f.Compared[1])
	likeA, likeB := likeness(c.expected, a), likeness(c.expected, b)
	if likeA+likeB == 0 && m.lang.Name == lang.Go && a.text != "" && a.text[0] == '\'' {
		// A message that a test's author formats may have quotes around any value, as in '%d'.
		a, b = m.printOnce(unquoted(a.text)), m.printOnce(unquoted(b.text))
		likeA, likeB = likeness(c.expected, a), likeness(c.expected, b)
	}
	if likeA+likeB == 0 && m.lang.Name == lang.Go {
		// It may go on after its last value, as in want 2 (for a wide rune).
		b = m.printOnce(m.printOnce(f.Compared[1]).bare)
		likeB = likeness(c.expected, b)
	}
	if likeA < likeB {
		a, b = b, a
	}
	switch {
	case likeA == 0 && likeB == 0 && c.expected.key != "" && !a.mayBeReordered && !b.mayBeReordered:
		return "", ruledOut
	case likeA == likeB:
		return m.account(f), undecided
	case c.expected.isString && a.text == c.expected.content && b.text != m.lang.Null:
		return m.lang.Quote(b.text), confirmed // the runner prints strings without quotes
	case b.isString && b.key != "" && !b.isBytes:
		return m.lang.Quote(b.content), confirmed
	}
	return b.text, confirmed
}

// printOnce and account keep their results, since one failure is held against many rows.
func (m *matcher) printOnce(text string) printed {
	p, known := m.prints[text]
	if !known {
		p = m.print(text)
		p.bare = afterthought.ReplaceAllString(text, "")
		p.mayBeReordered = strings.HasPrefix(p.text, "{") && abridgement.MatchString(head(p.text))
		m.prints[text] = p
	}
	return p
}

func (m *matcher) account(f report.Failure) string {
	account, known := m.accounts[f.Message]
	if !known {
		account = accountOf(f)
		m.accounts[f.Message] = account
	}
	return account
}
