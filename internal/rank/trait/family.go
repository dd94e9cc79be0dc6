package trait

import (
	"fmt"
	"strconv"
	"strings"
)

// family is a question about a value. A Trait's detail is the answer.
type family uint8

const (
	ofKind family = iota
	ofOutcome
	raised
	resultValue
	optionValue
	argumentValue
	optionsGiven
	mapKey
	callee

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
	punctuation
	script
	firstSymbol
	lastSymbol
	symbolPair
	symbolTriple
	shape
	word

	dropped
	added
	addedWord
	edit

	pattern
	order
	extreme
	endItem
	total
	comparison
	divisibility
	membership

	titleWord
	test
	neighbourhood
	codeWord
	familyCount
)

// group is some families whose facts have one weight. There are too few wrong
// programs to fit a weight to each family.
type group uint8

const (
	types group = iota
	results
	options
	numbers
	arithmetic
	arrangement
	lengths
	symbols
	ends
	pairs
	shapes
	words
	edits
	relations
	position
)

// Groups names each group, in the order of Trait.Group.
func Groups() []string {
	return []string{
		types:       "types",
		results:     "results",
		options:     "options",
		numbers:     "numbers",
		arithmetic:  "arithmetic",
		arrangement: "arrangement",
		lengths:     "lengths",
		symbols:     "symbols",
		ends:        "ends",
		pairs:       "pairs",
		shapes:      "shapes",
		words:       "words",
		edits:       "edits",
		relations:   "relations",
		position:    "position",
	}
}

// families gives each family's group and, unless its facts are not worth reading, their wording.
var families = [familyCount]struct {
	group group
	say   func(*Index, Trait) string
}{
	ofKind: {types, oneOf("", "", "", "is null", "is a boolean", "is an integer", "is a float", "is a character", "is a string",
		"is bytes", "is a regular expression", "is a list", "is a tuple", "is a set", "is a mapping")},
	ofOutcome:     {results, oneOf("", "is true", "is false", "", "", "", "equals an argument", "", "")},
	raised:        {results, quoting("is the error %s")},
	resultValue:   {results, nil},
	optionValue:   {options, quoting("is %s")},
	argumentValue: {shapes, nil},
	optionsGiven:  {options, nil},
	mapKey:        {types, quoting("has the key %s")},
	callee:        {types, quoting("is made by %s")},

	sign:        {numbers, oneOf("is negative", "is zero", "")},
	smallNumber: {numbers, nil},
	magnitude:   {numbers, sayMagnitude},
	parity:      {arithmetic, nil},
	numberClass: {arithmetic, nil},
	fraction:    {numbers, oneOf("is a whole float", "", "ends in .5", "")},
	boundary: {numbers, func(_ *Index, t Trait) string {
		return fmt.Sprintf("is at or beside the description's %d", t.detail>>2)
	}},

	length:         {lengths, oneOf("is empty", "has length 1", "", "", "", "", "", "")},
	lengthParity:   {arithmetic, nil},
	characterClass: {symbols, saySymbol("holds %s")},
	punctuation:    {symbols, saySymbol("holds %s")},
	script:         {symbols, quoting("holds '%s'")},
	firstSymbol:    {ends, saySymbol("starts with %s")},
	lastSymbol:     {ends, saySymbol("ends with %s")},
	symbolPair:     {pairs, sayPair},
	symbolTriple:   {shapes, nil},
	shape:          {shapes, nil},
	word:           {words, sayWord},

	dropped:   {edits, saySymbol("loses %s")},
	added:     {edits, saySymbol("gains %s")},
	addedWord: {words, quoting("gains the word '%s'")},
	edit:      {edits, oneOf("differs from the input only in case", "is the start of the input", "is the end of the input", "is a part of the input", "holds the whole input", "")},

	pattern:      {arrangement, oneOf("", "has a repeat", "", "is one thing repeated", "is a palindrome", "mixes types")},
	order:        {arrangement, nil},
	extreme:      {arrangement, nil},
	endItem:      {arrangement, nil},
	total:        {arithmetic, nil},
	comparison:   {relations, sayEqual},
	divisibility: {arithmetic, nil},
	membership:   {relations, nil},

	titleWord:     {position, nil},
	test:          {position, quoting("is from the test %s")},
	neighbourhood: {position, nil},
	codeWord:      {types, nil},
}

func oneOf(answers ...string) func(*Index, Trait) string {
	return func(_ *Index, t Trait) string { return answers[t.detail] }
}

// quoting says a fact with its text, unless that is too long to take in.
func quoting(format string) func(*Index, Trait) string {
	const longest = 60
	return func(_ *Index, t Trait) string {
		if len(t.text) > longest || strings.Contains(t.text, "\n") {
			return ""
		}
		return fmt.Sprintf(format, t.text)
	}
}

func sayWord(x *Index, t Trait) string {
	const shortest = 3 // bytes; a shorter one is usually made up
	if len(t.text) < shortest {
		return ""
	}
	return quoting("holds '%s'")(x, t)
}

func sayMagnitude(_ *Index, t Trait) string {
	const many = 7
	if t.detail < many {
		return ""
	}
	return "has " + strconv.Itoa(many) + " digits or more"
}

func saySymbol(format string) func(*Index, Trait) string {
	return func(_ *Index, t Trait) string {
		if symbol(t.detail) == lower { // nearly all text does
			return ""
		}
		return fmt.Sprintf(format, symbol(t.detail))
	}
}

func sayPair(_ *Index, t Trait) string {
	first, second := symbol(t.detail>>8), symbol(t.detail)
	if first == second {
		return fmt.Sprintf("has %s twice in a row", first)
	}
	return fmt.Sprintf("has %s after %s", second, first)
}

func sayEqual(x *Index, t Trait) string {
	if t.detail != same || t.subject == result {
		return ""
	}
	return "equals " + x.name(t.other)
}
