package trait

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"exemplar/internal/testcase"
)

const (
	// maxArguments and maxItems bound the work for one case.
	maxArguments = 8
	maxItems     = 32

	recentBits = 12
)

// Index numbers the traits of one pool's cases.
type Index struct {
	// Traits holds each trait by its number, and Counts how many cases have it.
	Traits []Trait
	Counts []int32

	numbers map[Trait]int32
	// recent guesses a trait's number, several times faster than the map finds it.
	recent [1 << recentBits]int32
	// lastCase holds, by trait, the last case that had it, counted from 1.
	lastCase []int32
	// boundaries are the whole numbers that the description names.
	boundaries []int32

	cases   int32
	outcome outcome
	found   []int32
}

// NewIndex returns an empty Index for the function that description is of.
func NewIndex(description string) *Index {
	x := &Index{numbers: make(map[Trait]int32, 512)}
	for digits := range strings.FieldsFuncSeq(description, func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.ParseInt(digits, 10, 30)
		if err == nil && len(x.boundaries) < maxItems && !slices.Contains(x.boundaries, int32(n)) {
			x.boundaries = append(x.boundaries, int32(n))
		}
	}
	return x
}

// Add returns the numbers of a case's traits, once each.
func (x *Index) Add(c *testcase.Case) []int32 {
	x.cases++
	x.found = x.found[:0]

	out := value{text: c.Raises}
	switch {
	case c.Input == "":
		x.outcome = anyOutcome
		x.wording(result, c.Text)
	case c.Raises == "":
		out = valueOf(&c.Result)
	}
	var args []value
	if len(c.Calls) > 0 {
		args = valueOf(&c.Calls[0]).items
		args = args[:min(len(args), maxArguments)]
	}

	if c.Input != "" {
		x.outcome = outcomeOf(&out, args, c.Raises != "")
		x.note(Trait{family: ofOutcome, detail: int32(x.outcome)})
		x.note(Trait{family: identity, detail: digest(out.text)})
	}
	if c.Output != "" {
		x.describe(result, &out)
	}
	for i := range args {
		s := subject(i + 1)
		x.describe(s, &args[i])
		x.relate(result, s, &out, &args[i])
		for k := range i {
			x.relate(subject(k+1), s, &args[k], &args[i])
		}
	}
	return slices.Clone(x.found)
}

func outcomeOf(v *value, args []value, raised bool) outcome {
	switch {
	case raised:
		return isRaised
	case v.kind == boolean && v.number == 1:
		return isTrue
	case v.kind == boolean:
		return isFalse
	case v.kind == null || !v.numeric() && size(v) == 0:
		return isEmpty
	case v.numeric() && v.number == 0:
		return isZero
	case slices.ContainsFunc(args, func(arg value) bool { return equal(&arg, v) }):
		return isUnchanged
	case v.numeric() && v.number < 0:
		return isNegative
	}
	return isOther
}

// has records a fact, and for an argument also the fact with the case's outcome.
func (x *Index) has(s subject, f family, detail int) {
	x.both(Trait{subject: s, family: f, detail: int32(detail)})
}

func (x *Index) both(t Trait) {
	if x.note(t) && t.subject%within != result {
		t.outcome = x.outcome
		x.note(t)
	}
}

// note reports whether the trait is new for this case.
func (x *Index) note(t Trait) bool {
	n := x.numberOf(t)
	if x.lastCase[n] == x.cases {
		return false
	}
	x.lastCase[n] = x.cases
	x.Counts[n]++
	x.found = append(x.found, n)
	return true
}

func (x *Index) numberOf(t Trait) int32 {
	const golden = 0x9e3779b9 // spreads a key over the top bits
	key := uint32(t.subject) | uint32(t.family)<<6 | uint32(t.outcome)<<11 | uint32(t.other)<<15 | uint32(t.detail)<<19
	recent := &x.recent[key*golden>>(32-recentBits)]
	if int(*recent) < len(x.Traits) && x.Traits[*recent] == t {
		return *recent
	}
	n, known := x.numbers[t]
	if !known {
		n = int32(len(x.Traits))
		x.numbers[t] = n
		x.Traits, x.Counts, x.lastCase = append(x.Traits, t), append(x.Counts, 0), append(x.lastCase, 0)
	}
	*recent = n
	return n
}

// wording stands in for the values of text that has none to read.
func (x *Index) wording(s subject, source string) {
	seen := 0
	for w := range strings.FieldsFuncSeq(source, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()[]{},.", r) }) {
		if seen++; seen > maxItems {
			return
		}
		x.note(Trait{subject: s, family: word, detail: digest(w)})
	}
}

func digest(s string) int32 { return int32(xxhash.Sum64String(s)) }
