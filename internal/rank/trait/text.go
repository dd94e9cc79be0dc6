package trait

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxRunes and maxWords bound how much of a string is read.
	maxRunes = 128
	maxWords = 24
)

// symbol is a character as the shape of a string sees it: ASCII punctuation and
// white space stand for themselves, and everything else for its class.
type symbol uint8

const (
	lower symbol = 'a'
	upper symbol = 'A'
	digit symbol = '9'

	otherLower symbol = utf8.RuneSelf + iota
	otherUpper
	otherLetter
	otherDigit
	otherMark
)

func symbolOf(r rune) symbol {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf:
		return symbol(r)
	case unicode.IsLower(r):
		return otherLower
	case unicode.IsUpper(r):
		return otherUpper
	case unicode.IsLetter(r):
		return otherLetter
	case unicode.IsNumber(r):
		return otherDigit
	}
	return otherMark
}

func (s symbol) isClass() bool { return s == lower || s == upper || s == digit || s >= utf8.RuneSelf }

func (s symbol) String() string {
	switch s {
	case lower:
		return "a lower-case letter"
	case upper:
		return "a capital"
	case digit:
		return "a digit"
	case ' ':
		return "a space"
	case otherLower, otherLetter:
		return "a non-ASCII letter"
	case otherUpper:
		return "a non-ASCII capital"
	case otherDigit:
		return "a non-ASCII digit"
	case otherMark:
		return "a non-ASCII symbol"
	}
	return fmt.Sprintf("%q", rune(s))
}

// text records the shape of a string: its symbols alone and in twos, with each
// run of one class as one symbol.
func (x *Index) text(s subject, content string) {
	if content == "" {
		return
	}
	runes := make([]rune, 0, maxRunes)
	var recent int32 // the last symbols, one a byte
	symbols := 0
	for at, r := range content {
		if len(runes) == maxRunes {
			break
		}
		runes = append(runes, r)
		if r >= utf8.RuneSelf && r != utf8.RuneError {
			const block = 7 // bits; a script's letters mostly share the rest
			x.both(key{subject: s, family: script, detail: r >> (block + 5*count(r >= 0x3000))}, content[at:at+utf8.RuneLen(r)])
		}
		here := symbolOf(r)
		if symbols > 0 && here == symbol(recent) && here.isClass() {
			continue
		}
		recent, symbols = recent<<8|int32(here), symbols+1
		if here.isClass() {
			x.has(s, characterClass, int(here))
		} else {
			x.has(s, punctuation, int(here))
		}
		if symbols > 1 {
			x.has(s, symbolPair, int(recent&0xffff))
		}
	}
	last, _ := utf8.DecodeLastRuneInString(content)
	x.has(s, firstSymbol, int(symbolOf(runes[0])))
	x.has(s, lastSymbol, int(symbolOf(last)))
	x.words(s, word, content)
	if len(runes) > 1 && len(runes) < maxItems {
		x.repeats(s, len(runes), func(i, k int) bool { return runes[i] == runes[k] })
	}
}

func (x *Index) words(s subject, f family, text string) {
	if text == "" {
		return
	}
	for w := range wordsOf(text) {
		x.noteText(s, f, w)
	}
}

// wordsOf yields the first runs of letters in a text.
func wordsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := 0
		for w := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			seen++
			if seen > maxWords || !yield(w) {
				return
			}
		}
	}
}

// edits records how a result differs from the text that it was made of.
func (x *Index) edits(input, output string) {
	if input == output || output == "" || input == "" || len(input)+len(output) > maxRunes*maxItems {
		return
	}
	var change [otherMark + 1]int16
	for _, r := range input {
		change[symbolOf(r)]--
	}
	for _, r := range output {
		change[symbolOf(r)]++
	}
	for s, n := range change {
		if n < 0 {
			x.has(result, dropped, s)
		} else if n > 0 {
			x.has(result, added, s)
		}
	}
	folded := strings.ToLower(input)
	for w := range wordsOf(output) {
		if !strings.Contains(folded, strings.ToLower(w)) {
			x.noteText(result, addedWord, w)
		}
	}
	relations := [...]bool{
		strings.EqualFold(input, output), strings.HasPrefix(input, output), strings.HasSuffix(input, output),
		strings.Contains(input, output), strings.Contains(output, input), true,
	}
	for answer, holds := range relations {
		if holds {
			x.has(result, edit, answer)
			return
		}
	}
}
