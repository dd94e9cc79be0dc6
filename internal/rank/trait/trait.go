// Package trait describes a test case by the features on which programs tend to
// branch: an option's value, a mark in a string, an empty list, what the result
// drops from the input. It reads values that testcase has parsed.
package trait

import (
	"slices"
	"strconv"
)

// Trait is one fact about a case.
type Trait struct {
	key
	// text is the word, the value or the name that the fact is about, if any.
	text string

	// count is how many cases have it, and lastCase the last of them, counted from 1.
	count, lastCase int32
	// followers is how many of them come straight after another.
	followers int32
	// outcomes has a bit for the outcome of each, and digest is equal for traits of the same cases.
	outcomes uint16
	digest   uint64
}

// key tells one fact from another.
type key struct {
	subject subject
	family  family
	// outcome is not anyOutcome for a fact that counts only with such a result.
	outcome outcome
	// other is the second subject of a relation.
	other  subject
	detail int32
}

// subject is the result, an argument (from 1) or the receiver, plus a step of
// within for each bracket that the value lies in.
type subject uint8

const (
	result   subject = 0
	receiver subject = 15
	within   subject = 16
)

// outcome is the broad kind of a result, which hints at the path that made it.
type outcome uint8

const (
	anyOutcome outcome = iota
	isTrue
	isFalse
	isEmpty
	isZero
	isNegative
	isUnchanged
	isRaised
	isOther
)

// Family is an index into Families.
func (t *Trait) Family() int { return int(t.family) }

// ofResult reports whether the fact is about the result, and not about what is passed.
func (k key) ofResult() bool { return k.subject%within == result }

// IsReceiver reports whether the fact is which object a method is called on.
func (t *Trait) IsReceiver() bool {
	return t.subject == receiver && t.family == optionValue && t.outcome == anyOutcome
}

// name says a subject in words.
func (x *Index) name(s subject) string {
	switch {
	case s == receiver+within:
		return "an argument of the receiver"
	case s >= within:
		return "an item of " + x.name(s%within)
	case s == result:
		return "the result"
	case s == receiver:
		return "the receiver"
	case int(s) <= len(x.parameters) && x.parameters[s-1].Name != "":
		return x.parameters[s-1].Name
	}
	return "argument " + strconv.Itoa(int(s))
}

// Describe says the first few of some traits in words: two about what is passed,
// and then two about the result. It leaves out those that most cases have, and
// those that spread the picks but would tell a reader nothing, so it may say none.
// Unless the case is direct, the value that it gives is not the function's result.
func (x *Index) Describe(traits []int32, direct bool) []string {
	const each = 2
	var ofArguments, ofResult []string
	for _, n := range traits {
		t := x.Traits[n]
		said := &ofArguments
		if t.ofResult() {
			said = &ofResult
		}
		say := families[t.family].say
		common := t.count > 1 && 2*int(t.count) > len(x.cases) && t.family != optionValue
		if len(*said) == each || t.outcome != anyOutcome || say == nil || common || t.ofResult() && !direct && t.family != test {
			continue
		}
		words, subject := say(x, t), x.name(t.subject)
		if t.family == test {
			subject = "it"
		}
		if words != "" && !slices.Contains(*said, subject+" "+words) {
			*said = append(*said, subject+" "+words)
		}
	}
	return append(ofArguments, ofResult...)
}
