package trait

import "fmt"

// family is a question about a value. A Trait's detail is the answer.
type family uint8

const (
	ofKind family = iota
	ofOutcome
	identity
	sign
	smallNumber
	magnitude
	parity
	numberClass
	fraction
	boundary
	length
	lengthParity
	characterClass
	firstCharacter
	lastCharacter
	pattern
	order
	extreme
	firstItem
	lastItem
	total
	comparison
	divisibility
	membership
	word
	familyCount
)

// families gives each family's wording and weight. The weights were fitted to
// the near misses of the training problems of HumanEval+ and MBPP+, and rounded.
var families = [familyCount]struct {
	weight float64
	say    func(Trait) string
}{
	ofKind:    {1, oneOf("is %s", "an expression", "null", "a boolean", "an integer", "a float", "a string", "a list", "a mapping")},
	ofOutcome: {1, oneOf("is %s", outcomeNames[:]...)},
	identity:  {0.3, always("is a value not yet shown")},

	sign:        {1, oneOf("is %s", signs[:]...)},
	smallNumber: {0.6, number("is %d")},
	magnitude:   {0.7, oneOf("has %s", "no whole part", "1 digit", "2 digits", "3 digits", "4 digits", "5 digits", "6 digits", "7 digits or more")},
	parity:      {1, oneOf("is %s", "even", "odd")},
	numberClass: {0.8, oneOf("is %s in absolute value", "prime", "a square", "a power of two", "an odd composite")},
	fraction:    {1, oneOf("%s", "is a whole float", "has a fraction under a half", "ends in .5", "has a fraction over a half")},
	boundary:    {1, number("is of size %d, within one of a number in the description")},

	length:       {1.4, oneOf("%s", "is empty", "has length 1", "has length 2", "has length 3", "has length 4 or 5", "has length 6 to 9", "has length 10 or more")},
	lengthParity: {0.7, oneOf("has an %s length", "even", "odd")},

	characterClass: {1, oneOf("holds %s", characterClasses[:]...)},
	firstCharacter: {1.3, oneOf("starts with %s", characterClasses[:]...)},
	lastCharacter:  {1.3, oneOf("ends with %s", characterClasses[:]...)},

	pattern:   {0.7, oneOf("%s", "has no repeats", "has a repeat", "has equal neighbours", "is one thing repeated", "is a palindrome", "mixes types")},
	order:     {1, oneOf("is %s", "in rising order", "in falling order", "unsorted")},
	extreme:   {2, oneOf("has its %s", "least first", "least inside", "least last", "greatest first", "greatest inside", "greatest last")},
	firstItem: {1, oneOf("starts with %s item", itemClasses[:]...)},
	lastItem:  {1, oneOf("ends with %s item", itemClasses[:]...)},
	total:     {1.3, oneOf("has a %s sum", signs[:]...)},

	comparison:   {2.5, relation("is below", "is one below", "equals", "is one above", "is above", "is the same as")},
	divisibility: {1, relation("is a multiple of", "divides", "is no multiple or divisor of")},
	membership:   {0.8, relation("is not in", "comes first in", "lies inside", "comes last in", "is repeated in")},

	word: {1, always("has wording not yet shown")},
}

var (
	signs            = [...]string{"negative", "zero", "positive"}
	characterClasses = [...]string{"a lower-case vowel", "a lower-case consonant", "an upper-case vowel", "an upper-case consonant", "a digit", "a space", "an escape", "punctuation", "a non-ASCII character"}
	itemClasses      = [...]string{"a negative", "a zero or empty", "an even", "an odd"}
)

func oneOf(format string, answers ...string) func(Trait) string {
	return func(t Trait) string { return t.subject.String() + " " + fmt.Sprintf(format, answers[t.detail]) }
}

func number(format string) func(Trait) string {
	return func(t Trait) string { return t.subject.String() + " " + fmt.Sprintf(format, t.detail) }
}

func always(words string) func(Trait) string {
	return func(t Trait) string { return t.subject.String() + " " + words }
}

func relation(answers ...string) func(Trait) string {
	return func(t Trait) string {
		side := func(s subject, length int32) string {
			if t.detail&length != 0 {
				return "the length of " + s.String()
			}
			return s.String()
		}
		return side(t.subject, subjectLength) + " " + answers[t.detail%subjectLength] + " " + side(t.other, otherLength)
	}
}
