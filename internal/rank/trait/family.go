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
	remainder3
	lastDigit
	numberClass
	fraction
	boundary
	length
	lengthParity
	characterClass
	character
	firstCharacter
	lastCharacter
	words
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

// Families gives each family's weight and its wording.
var Families = [familyCount]struct {
	Weight float64
	say    func(Trait) string
}{
	ofKind:    {1, oneOf("is %s", "an expression", "null", "a boolean", "an integer", "a float", "a string", "a list", "a mapping")},
	ofOutcome: {1, oneOf("is %s", outcomeNames[:]...)},
	identity:  {1, func(Trait) string { return "is a value not yet shown" }},

	sign:        {1, oneOf("is %s", signs[:]...)},
	smallNumber: {1, number("is %d")},
	magnitude:   {1, func(t Trait) string { return fmt.Sprintf("is of the order of %g", magnitudeFloor(t.detail)) }},
	parity:      {1, oneOf("is %s", "even", "odd")},
	remainder3:  {0.3, number("leaves %d when divided by 3")},
	lastDigit:   {0.3, number("ends in the digit %d")},
	numberClass: {1, oneOf("is %s", "prime", "a square", "a power of two", "an odd composite")},
	fraction:    {1, oneOf("%s", "is a whole float", "has a fraction under a half", "ends in .5", "has a fraction over a half")},
	boundary:    {1, number("is at or next to a number in the description (%d)")},

	length:       {1, oneOf("%s", "is empty", "has length 1", "has length 2", "has length 3", "has length 4 or 5", "has length 6 to 9", "has length 10 or more")},
	lengthParity: {1, oneOf("has an %s length", "even", "odd")},

	characterClass: {1, oneOf("holds %s", characterClasses[:]...)},
	character:      {0.2, number("holds %q")},
	firstCharacter: {1, oneOf("starts with %s", characterClasses[:]...)},
	lastCharacter:  {1, oneOf("ends with %s", characterClasses[:]...)},
	words:          {1, oneOf("has %s", "no words", "one word", "two words", "three words or more")},

	pattern:   {1, oneOf("%s", "has no repeats", "has a repeat", "has equal neighbours", "is one thing repeated", "is a palindrome", "mixes types")},
	order:     {1, oneOf("is %s", "in rising order", "in falling order", "unsorted")},
	extreme:   {1, oneOf("has its %s", "least first", "least inside", "least last", "greatest first", "greatest inside", "greatest last")},
	firstItem: {1, oneOf("starts with %s item", itemClasses[:]...)},
	lastItem:  {1, oneOf("ends with %s item", itemClasses[:]...)},
	total:     {1, oneOf("has a %s sum", signs[:]...)},

	comparison:   {1, relation("is below", "is one below", "matches", "is one above", "is above", "equals")},
	divisibility: {1, relation("is a multiple of", "divides", "is no multiple or divisor of")},
	membership:   {1, relation("is not in", "comes first in", "lies inside", "comes last in", "is repeated in")},

	word: {1, func(Trait) string { return "has wording not yet shown" }},
}

var (
	signs            = [...]string{"negative", "zero", "positive"}
	characterClasses = [...]string{"a lower-case vowel", "a lower-case consonant", "an upper-case vowel", "an upper-case consonant", "a digit", "a space", "an escape", "punctuation", "a non-ASCII character"}
	itemClasses      = [...]string{"a negative", "a zero or empty", "an even", "an odd"}
)

func oneOf(format string, answers ...string) func(Trait) string {
	return func(t Trait) string { return fmt.Sprintf(format, answers[t.detail]) }
}

func number(format string) func(Trait) string {
	return func(t Trait) string { return fmt.Sprintf(format, t.detail) }
}

func relation(answers ...string) func(Trait) string {
	return func(t Trait) string { return answers[t.detail] + " " + t.other.String() }
}
