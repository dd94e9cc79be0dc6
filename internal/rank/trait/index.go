package trait

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

const (
	// These bound the work for one case.
	maxArguments     = 12
	maxItems         = 32
	maxTraitsPerCase = 512
	// maxTraits bounds a pool's memory. Past it, no new fact is noted.
	maxTraits = 1 << 18
	arenaSize = 16 << 10
	// smallDetails takes in every symbol.
	smallDetails = uint(otherMark) + 1
)

// Index numbers the traits of one pool's cases.
type Index struct {
	// Traits holds each trait by its number.
	Traits []Trait

	// slots is a hash table of the traits' numbers, plus one. It is several times as fast as a map.
	slots []int32
	// parameters are the function's, and then any other keywords that the cases use.
	parameters []lang.Parameter
	// boundaries are the whole numbers that the description names.
	boundaries []float64
	size       int

	// cases holds those added so far, of which errors end in one. current is the last, and found its traits.
	cases   []summary
	errors  int
	current *summary
	// fewestArguments is the least that any call passes.
	fewestArguments int
	found           []int32
	logs            [1 << 10]float64
	// lastNoted holds the case and the subject that last had each fact with a small detail.
	lastNoted [familyCount][smallDetails]int32
	// arena holds the numbers that Add has returned.
	arena []int32
}

// summary is what the measures of a case need.
type summary struct {
	outcome   outcome
	hasText   bool
	arguments int
	// input is the trait that is its first argument's value, or -1.
	input int32
	// traits counts those of its arguments and of its result, and kept those that the case before has too.
	traits, kept [2]int32
	digest       uint64
}

// NewIndex returns an empty Index for some number of a function's cases.
func NewIndex(function lang.Function, description string, cases int) *Index {
	const perCase, most = 4, 8 << 10 // a guess at the number of traits
	expected := min(256+perCase*cases, most)
	x := &Index{
		Traits: make([]Trait, 0, expected), slots: make([]int32, 2<<bits.Len(uint(expected))),
		cases: make([]summary, 0, cases), size: cases, fewestArguments: maxArguments,
	}
	for _, p := range function.Parameters {
		if !p.Variadic {
			x.parameters = append(x.parameters, p)
		} else if !p.KeywordOnly {
			const spread = 4 // the arguments that it takes are told apart this far
			x.parameters = append(x.parameters, make([]lang.Parameter, spread)...)
		}
	}
	for field := range strings.FieldsSeq(description) {
		field = strings.TrimRight(strings.Trim(field, "()[]`*,;:"), ".")
		if field == "" || field[len(field)-1] < '0' || field[len(field)-1] > '9' || len(x.boundaries) == maxItems {
			continue
		}
		if n, err := strconv.ParseInt(field, 10, 28); err == nil && !slices.Contains(x.boundaries, float64(n)) {
			x.boundaries = append(x.boundaries, float64(n))
		}
	}
	return x
}

// Add returns the numbers of the next case's traits, once each.
func (x *Index) Add(c *testcase.Case) []int32 {
	x.found = x.found[:0]
	x.cases = append(x.cases, summary{outcome: outcomeOf(c), input: -1, digest: xxhash.Sum64String(c.Key)})
	x.current = &x.cases[len(x.cases)-1]
	x.errors += count(c.Shows == testcase.ShowsError)
	x.place(c)
	switch {
	case c.Raises != "":
		x.noteText(result, raised, c.Raises)
		x.words(result, word, c.Message)
	case c.Output != "":
		x.noteText(result, resultValue, c.Output)
		x.describe(result, &c.Result)
	}
	if x.current.outcome != anyOutcome {
		x.has(result, ofOutcome, int(x.current.outcome))
	}
	if !c.Direct {
		x.words(result, codeWord, c.Text)
	}
	for i := range c.Calls {
		x.call(&c.Calls[i], c)
	}
	if cap(x.arena)-len(x.arena) < len(x.found) {
		x.arena = make([]int32, 0, min(len(x.found)*max(x.size-len(x.cases)+1, 1), arenaSize))
	}
	x.arena = append(x.arena, x.found...)
	return slices.Clip(x.arena[len(x.arena)-len(x.found):])
}

// place records where the case stands in its suite: authors keep tests of one behaviour together.
func (x *Index) place(c *testcase.Case) {
	for _, parts := range [...]int{3, 8} {
		x.note(key{family: neighbourhood, detail: int32(parts<<8 + (len(x.cases)-1)*parts/x.size)}, "")
	}
	x.words(result, titleWord, c.Title)
	if c.Origin.Test != "" {
		x.noteText(result, test, c.Origin.Test)
	}
}

func (x *Index) call(call *lang.Value, c *testcase.Case) {
	if r := call.Receiver; r != nil && r.Kind != lang.Name {
		x.noteText(receiver, optionValue, r.Source)
		x.describe(receiver, r)
	}
	arguments := call.Items[:min(len(call.Items), maxArguments)]
	var subjects [maxArguments]subject
	given := 0
	x.current.arguments, x.fewestArguments = len(arguments), min(x.fewestArguments, len(arguments))
	for i := range arguments {
		v := &arguments[i]
		s := x.subjectOf(i, v.Keyword)
		subjects[i], given = s, given|1<<s
		known := len(x.found)
		if x.isOption(s, v) {
			x.noteText(s, optionValue, v.Source)
		} else {
			x.noteText(s, argumentValue, v.Source)
		}
		if i == 0 && len(x.found) > known {
			x.current.input = x.found[known]
		}
		x.describe(s, v)
		if c.Direct && c.Output != "" {
			x.relate(result, s, &c.Result, v)
		}
		for k := range i {
			x.relate(subjects[k], s, &arguments[k], v)
		}
	}
	x.has(1, optionsGiven, given)
	if input := slices.IndexFunc(arguments, func(v lang.Value) bool { return v.IsText() }); input >= 0 && c.Direct && c.Result.IsText() {
		x.edits(arguments[input].Text, c.Result.Text)
	}
}

// subjectOf gives an argument the same subject whether it is passed by place or by name.
func (x *Index) subjectOf(place int, keyword string) subject {
	if keyword != "" {
		place = slices.IndexFunc(x.parameters, func(p lang.Parameter) bool { return p.Name == keyword })
	}
	if place < 0 {
		place = len(x.parameters)
		if place < int(receiver) {
			x.parameters = append(x.parameters, lang.Parameter{Name: keyword, Optional: true})
		}
	}
	return min(subject(min(place, maxItems)+1), receiver-1)
}

// isOption is true for an argument that chooses a behaviour, and false for one that is data.
func (x *Index) isOption(s subject, v *lang.Value) bool {
	optional := int(s) <= len(x.parameters) && x.parameters[s-1].Optional
	return v.Kind == lang.Bool || s > 1 && (optional || v.Kind == lang.Name || v.Kind == lang.Null)
}

func outcomeOf(c *testcase.Case) outcome {
	v := &c.Result
	switch {
	case c.Shows == testcase.ShowsError:
		return isRaised
	case c.Output == "":
		return truthOf(c)
	case v.Kind == lang.Bool && v.Number == 1:
		return isTrue
	case v.Kind == lang.Bool:
		return isFalse
	case v.Kind == lang.Null || hasSize(v) && size(v) == 0:
		return isEmpty
	case v.IsNumber() && v.Number == 0:
		return isZero
	case c.Direct && slices.ContainsFunc(c.Calls[0].Items, func(argument lang.Value) bool { return equal(&argument, v) }):
		return isUnchanged
	case v.IsNumber() && v.Number < 0:
		return isNegative
	}
	return isOther
}

// truthOf reads a case that is only a call, or its negation.
func truthOf(c *testcase.Case) outcome {
	if len(c.Calls) == 1 {
		switch before, found := strings.CutSuffix(c.Text, c.Calls[0].Source); {
		case found && before == "":
			return isTrue
		case found && (before == "not " || before == "!"):
			return isFalse
		}
	}
	return anyOutcome
}

// has records a fact that needs no text.
func (x *Index) has(s subject, f family, detail int) {
	// The items of a list and the characters of a string mostly repeat a few facts.
	if uint(detail) < smallDetails {
		last := &x.lastNoted[f][detail]
		noted := int32(len(x.cases))<<8 | int32(s)
		if *last == noted {
			return
		}
		*last = noted
	}
	x.both(key{subject: s, family: f, detail: int32(detail)}, "")
}

func (x *Index) noteText(s subject, f family, text string) {
	x.both(key{subject: s, family: f, detail: int32(xxhash.Sum64String(text))}, text)
}

// both records a fact, and for an argument also the fact with the case's outcome, if that is a special one.
func (x *Index) both(k key, text string) {
	if x.note(k, text) && !k.ofResult() && x.current.outcome != anyOutcome && x.current.outcome != isOther {
		k.outcome = x.current.outcome
		x.note(k, text)
	}
}

// note reports whether the trait is new for this case.
func (x *Index) note(k key, text string) bool {
	slot := x.slotOf(k)
	if len(x.found) == maxTraitsPerCase || *slot == 0 && len(x.Traits) == maxTraits {
		return false
	}
	n := *slot - 1
	if n < 0 {
		n = int32(len(x.Traits))
		*slot = n + 1
		x.Traits = append(x.Traits, Trait{key: k, text: text})
		if 2*len(x.Traits) > len(x.slots) {
			x.grow()
		}
	}
	t, c, number := &x.Traits[n], x.current, int32(len(x.cases))
	if t.lastCase == number {
		return false
	}
	side, follows := count(k.ofResult()), int32(count(t.lastCase == number-1 && t.count > 0))
	c.traits[side]++
	c.kept[side] += follows
	t.count, t.lastCase, t.followers = t.count+1, number, t.followers+follows
	t.outcomes, t.digest = t.outcomes|1<<c.outcome, t.digest+c.digest
	x.found = append(x.found, n)
	return true
}

// slotOf returns the slot that holds a trait, or the empty one where it would go.
func (x *Index) slotOf(k key) *int32 {
	const golden = 0x9e3779b97f4a7c15 // spreads a key over the top bits
	packed := uint64(k.subject) | uint64(k.family)<<8 | uint64(k.outcome)<<16 | uint64(k.other)<<24 | uint64(k.detail)<<32
	mask := uint64(len(x.slots) - 1)
	for at := packed * golden >> bits.LeadingZeros64(mask); ; at = (at + 1) & mask {
		if slot := &x.slots[at]; *slot == 0 || x.Traits[*slot-1].key == k {
			return slot
		}
	}
}

func (x *Index) grow() {
	x.slots = make([]int32, 4*len(x.slots))
	for n := range x.Traits {
		*x.slotOf(x.Traits[n].key) = int32(n + 1)
	}
}
