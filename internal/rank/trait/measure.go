package trait

import (
	"iter"
	"math"
	"math/bits"
)

// Measures describe a trait by how it lies in its pool, or a case by how it
// stands among the others. Weights are fitted to them.
type Measures [20]float64

// The measures of a trait.
const (
	ofResult = iota
	inArgument
	inResult
	ofLaterArgument
	withOutcome
	logCount
	logCountBeyondFew
	inOneCase
	inTwoCases
	logLacking
	logTwins
	logTwinsInOneCase
	logVariety
	varietyPerCase
	together
	linked
	oneOutcome
	traitMeasures
)

// The measures of a case.
const (
	placeInSuite = iota
	isFirst
	isLast
	isError
	isErrorAmongErrors
	givesNothing
	givesInput
	logTokens
	logTraits
	furtherArguments
	logSameInput
	likeLastArguments
	likeNextArguments
	likeLastResult
	likeNextResult
	caseMeasures
)

// NamesForTraits names the measures of a trait, in their order.
func NamesForTraits() []string {
	return []string{
		ofResult:          "of the result",
		inArgument:        "within an argument",
		inResult:          "within the result",
		ofLaterArgument:   "of a later argument",
		withOutcome:       "with an outcome",
		logCount:          "log cases",
		logCountBeyondFew: "log cases beyond six",
		inOneCase:         "in one case",
		inTwoCases:        "in two cases",
		logLacking:        "log share without it",
		logTwins:          "log traits of the same cases",
		logTwinsInOneCase: "log traits of its one case",
		logVariety:        "log other answers",
		varietyPerCase:    "other answers per case",
		together:          "its cases are neighbours",
		linked:            "argument and result go together",
		oneOutcome:        "its cases have one outcome",
	}
}

// NamesForCases names the measures of a case, in their order.
func NamesForCases() []string {
	return []string{
		placeInSuite:       "place",
		isFirst:            "first",
		isLast:             "last",
		isError:            "error",
		isErrorAmongErrors: "error, by the share of errors",
		givesNothing:       "empty result",
		givesInput:         "result is an argument",
		logTokens:          "log tokens",
		logTraits:          "log traits",
		furtherArguments:   "further arguments",
		logSameInput:       "log cases of its first argument",
		likeLastArguments:  "arguments like the last case's",
		likeNextArguments:  "arguments like the next case's",
		likeLastResult:     "result like the last case's",
		likeNextResult:     "result like the next case's",
	}
}

// Profile describes a pool: the share of its cases that pass no text, and its
// size against a usual suite's, as a logarithm.
func (x *Index) Profile() (numeric, size float64) {
	const usual, fewest, most = 30, 8, 200 // cases; the weights have seen few pools past those
	for i := range x.cases {
		numeric += flag(!x.cases[i].hasText) / float64(len(x.cases))
	}
	return numeric, math.Log(float64(min(max(len(x.cases), fewest), most)) / usual)
}

// twins are the traits that exactly the same cases have. They say one thing between them.
type twins struct {
	count                int32
	ofResult, ofArgument bool
}

// question is what a trait answers.
type question struct {
	subject subject
	family  family
	outcome bool
}

func (t *Trait) question() question { return question{t.subject, t.family, t.outcome != anyOutcome} }

// OfTraits yields the measures of each trait, by its number. They hold until the next.
func (x *Index) OfTraits() iter.Seq2[int, *Measures] {
	return func(yield func(int, *Measures) bool) {
		const few = 6
		groups, variety := x.group()
		cases := len(x.cases)
		var m Measures
		for n := range x.Traits {
			t, group := &x.Traits[n], groups[n]
			count, alone := int(t.count), t.count == 1
			m[ofResult] = flag(t.ofResult())
			m[inArgument] = flag(t.subject >= within && !t.ofResult())
			m[inResult] = flag(t.subject >= within && t.ofResult())
			m[ofLaterArgument] = flag(t.subject%within > 1)
			m[withOutcome] = flag(t.outcome != anyOutcome)
			m[logCount] = x.log(count)
			m[logCountBeyondFew] = max(x.log(count)-x.log(few), 0)
			m[inOneCase], m[inTwoCases] = flag(alone), flag(count == 2)
			m[logLacking] = x.log(cases+1-count) - x.log(cases+1)
			m[logTwins] = flag(!alone) * x.log(int(group.count))
			m[logTwinsInOneCase] = flag(alone) * x.log(int(group.count))
			m[logVariety] = x.log(int(*variety[n]))
			m[varietyPerCase] = min(float64(*variety[n])/float64(cases), 1)
			m[together], m[linked], m[oneOutcome] = 0, 0, 0
			if !alone && count < cases && t.family != neighbourhood {
				m[together] = float64(t.followers)/float64(count-1) - float64(count)/float64(cases)
				m[linked] = flag(group.ofResult && group.ofArgument)
				m[oneOutcome] = flag(bits.OnesCount16(t.outcomes) == 1)
			}
			if !yield(n, &m) {
				return
			}
		}
	}
}

// group returns, for each trait, its twins and the number of traits that answer its question.
func (x *Index) group() (groups []*twins, variety []*int32) {
	groups, variety = make([]*twins, len(x.Traits)), make([]*int32, len(x.Traits))
	ofOneCase, ofSeveral := make([]twins, len(x.cases)+1), map[uint64]*twins{}
	answers := map[question]*int32{}
	for n := range x.Traits {
		t := &x.Traits[n]
		group := &ofOneCase[t.lastCase]
		if t.count > 1 {
			group = entry(ofSeveral, t.digest)
		}
		group.count++
		group.ofResult = group.ofResult || t.ofResult() && t.family != neighbourhood
		group.ofArgument = group.ofArgument || !t.ofResult()
		groups[n], variety[n] = group, entry(answers, t.question())
		*variety[n]++
	}
	return groups, variety
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	v := m[key]
	if v == nil {
		v = new(V)
		m[key] = v
	}
	return v
}

// OfCase returns the measures of the case that was added at a place.
func (x *Index) OfCase(place, tokens int) (m Measures) {
	c, last := &x.cases[place], len(x.cases)-1
	m[placeInSuite] = float64(place) / float64(len(x.cases))
	m[isFirst], m[isLast] = flag(place == 0), flag(place == last)
	m[isError] = flag(c.outcome == isRaised)
	m[isErrorAmongErrors] = m[isError] * float64(x.errors) / float64(len(x.cases))
	m[givesNothing], m[givesInput] = flag(c.outcome == isEmpty), flag(c.outcome == isUnchanged)
	m[logTokens] = x.log(tokens)
	m[logTraits] = x.log(int(c.traits[0] + c.traits[1]))
	m[furtherArguments] = float64(max(c.arguments-x.fewestArguments, 0))
	if c.input >= 0 {
		m[logSameInput] = x.log(int(x.Traits[c.input].count))
	}
	if last > 0 { // a case at an end has its one neighbour on both sides
		m[likeLastArguments], m[likeLastResult] = x.likeness(max(place, 1))
		m[likeNextArguments], m[likeNextResult] = x.likeness(min(place+1, last))
	}
	return m
}

// likeness is the share of the traits of a case and the one before it that both have.
func (x *Index) likeness(place int) (ofArguments, ofResult float64) {
	c, before := &x.cases[place], &x.cases[place-1]
	share := func(side int) float64 {
		return float64(c.kept[side]) / float64(max(c.traits[side]+before.traits[side]-c.kept[side], 1))
	}
	return share(0), share(1)
}

// log is the logarithm of a count, and zero for none. It remembers those of the usual counts.
func (x *Index) log(n int) float64 {
	if n <= 1 {
		return 0
	}
	if n >= len(x.logs) {
		return math.Log(float64(n))
	}
	if x.logs[n] == 0 {
		x.logs[n] = math.Log(float64(n))
	}
	return x.logs[n]
}

func flag(condition bool) float64 { return float64(count(condition)) }
