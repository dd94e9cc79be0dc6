// Package trait describes a test case by the features of its values on which
// programs tend to branch: an empty list, a negative number, a repeat, a result
// that equals an argument.
package trait

import (
	"fmt"
	"slices"
	"strconv"
)

// Trait is one fact about a case.
type Trait struct {
	subject subject
	family  family
	// outcome is not anyOutcome for a fact that counts only with such a result.
	outcome outcome
	// other is the second subject of a relation.
	other  subject
	detail int32
}

// A relation's detail is its answer, plus these where it takes a length.
const (
	subjectLength = 8
	otherLength   = 16
)

// subject is the result (0) or an argument (from 1), plus a step for each
// bracket that it lies within.
type subject uint8

const (
	result subject = 0
	within subject = 16
)

func (s subject) String() string {
	switch {
	case s >= within:
		return "an item of " + (s - within).String()
	case s == result:
		return "the result"
	}
	return "argument " + strconv.Itoa(int(s))
}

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

var outcomeNames = [...]string{
	isTrue: "true", isFalse: "false", isEmpty: "empty", isZero: "zero", isNegative: "negative",
	isUnchanged: "an argument", isRaised: "an exception", isOther: "ordinary",
}

// Weight says how much showing the trait is worth, beside other traits. A fact
// about the result tells more of the path taken than one about an argument.
func (t Trait) Weight() float64 {
	const ofResult = 2.7
	if t.subject%within == result {
		return ofResult * families[t.family].weight
	}
	return families[t.family].weight
}

// String says the trait in words.
func (t Trait) String() string {
	fact := families[t.family].say(t)
	if t.outcome == anyOutcome {
		return fact
	}
	return fmt.Sprintf("%s when the result is %s", fact, outcomeNames[t.outcome])
}

// obscure traits spread the picks, but tell a reader little.
func (t Trait) obscure() bool {
	switch t.family {
	case identity, word, lengthParity:
		return true
	case comparison, divisibility:
		if (t.detail&subjectLength == 0) != (t.detail&otherLength == 0) {
			return true
		}
	}
	return t.outcome == isOther
}

// Describe says the first few of the traits in words: two about the arguments,
// and then two about the result. It leaves out any that narrows another to an
// outcome, and the obscure ones unless they are all.
func Describe(traits []Trait) []string {
	const each = 2
	if telling := slices.DeleteFunc(slices.Clone(traits), Trait.obscure); len(telling) > 0 {
		traits = telling
	}
	var ofArguments, ofResult []string
	for _, t := range traits {
		said, broad := &ofArguments, t
		if t.subject%within == result {
			said = &ofResult
		}
		if broad.outcome = anyOutcome; len(*said) == each || t != broad && slices.Contains(traits, broad) {
			continue
		}
		if words := t.String(); !slices.Contains(*said, words) {
			*said = append(*said, words)
		}
	}
	return append(ofArguments, ofResult...)
}
