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

// Families names each family, in the order of Trait.Family.
func Families() []string {
	names := make([]string, familyCount)
	for f := range names {
		names[f] = families[f].name
	}
	return names
}

// families gives each family's name and, unless its facts are not worth reading, their wording.
var families = [familyCount]struct {
	name string
	say  func(*Index, Trait) string
}{
	ofKind: {"kind", oneOf("", "", "", "is null", "is a boolean", "is an integer", "is a float", "is a character", "is a string",
		"is bytes", "is a regular expression", "is a list", "is a tuple", "is a set", "is a mapping")},
	ofOutcome:     {"outcome", oneOf("", "is true", "is false", "", "", "", "equals an argument", "", "")},
	raised:        {"raised", sayRaised},
	resultValue:   {"result value", nil},
	optionValue:   {"option value", sayOption},
	argumentValue: {"argument value", nil},
	optionsGiven:  {"options given", nil},
	mapKey:        {"map key", quoting("has the key %s")},
	callee:        {"callee", quoting("is made by %s")},

	sign:        {"sign", oneOf("is negative", "is zero", "")},
	smallNumber: {"small number", nil},
	magnitude:   {"magnitude", sayMagnitude},
	parity:      {"parity", nil},
	numberClass: {"number class", nil},
	fraction:    {"fraction", oneOf("is a whole float", "", "ends in .5", "")},
	boundary: {"boundary", func(_ *Index, t Trait) string {
		return fmt.Sprintf("is at or beside the description's %d", t.detail>>2)
	}},

	length:         {"length", oneOf("is empty", "has length 1", "", "", "", "", "", "")},
	lengthParity:   {"length parity", nil},
	characterClass: {"character class", saySymbol("holds %s")},
	punctuation:    {"punctuation", saySymbol("holds %s")},
	script:         {"script", quoting("holds '%s'")},
	firstSymbol:    {"first symbol", saySymbol("starts with %s")},
	lastSymbol:     {"last symbol", saySymbol("ends with %s")},
	symbolPair:     {"symbol pair", sayPair},
	word:           {"word", sayWord},

	dropped:   {"dropped", saySymbol("loses %s")},
	added:     {"added", saySymbol("gains %s")},
	addedWord: {"added word", quoting("gains the word '%s'")},
	edit:      {"edit", oneOf("differs from the input only in case", "is the start of the input", "is the end of the input", "is a part of the input", "holds the whole input", "")},

	pattern:      {"pattern", oneOf("", "has a repeat", "", "is one thing repeated", "is a palindrome", "mixes types")},
	order:        {"order", nil},
	extreme:      {"extreme", nil},
	endItem:      {"end item", nil},
	total:        {"total", nil},
	comparison:   {"comparison", sayEqual},
	divisibility: {"divisibility", nil},
	membership:   {"membership", nil},

	titleWord:     {"title word", nil},
	test:          {"test", quoting("is from the test %s")},
	neighbourhood: {"neighbourhood", nil},
	codeWord:      {"code word", nil},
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

func sayRaised(x *Index, t Trait) string {
	switch t.text {
	case "error", "Error":
		return "is an error"
	case "panic":
		return "is a panic"
	}
	return quoting("is the error %s")(x, t)
}

func sayOption(x *Index, t Trait) string {
	if t.text == x.name(t.subject) { // a variable that is named like the parameter
		return ""
	}
	return quoting("is %s")(x, t)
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
