package tokenizer

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter returns the length of the first piece of a non-empty text. No token
// spans two pieces.
type splitter func(text string) int

// The patterns that the scanners of this file implement.
const (
	qwen2Pattern  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	llama3Pattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	o200kPattern  = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

type class uint8

const (
	end class = iota
	letter
	digit
	space
	symbol
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for c := range classes {
		classes[c] = classOf(rune(c))
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r):
		return letter
	case unicode.IsNumber(r):
		return digit
	case unicode.IsSpace(r):
		return space
	}
	return symbol
}

// peek returns the class and the length of the first character.
func peek(text string) (class, int) {
	if text == "" {
		return end, 0
	}
	if text[0] < utf8.RuneSelf {
		return asciiClasses[text[0]], 1
	}
	r, size := firstCharacter(text)
	return classOf(r), size
}

// skip returns where the run of one class that starts at from ends.
func skip(text string, from int, of class) int {
	for from < len(text) && text[from] < utf8.RuneSelf {
		if asciiClasses[text[from]] != of {
			return from
		}
		from++
	}
	for {
		c, size := peek(text[from:])
		if c != of {
			return from
		}
		from += size
	}
}

// contraction returns the length of the English contraction that text starts
// with, or zero.
func contraction(text string, equal func(a, b string) bool) int {
	if len(text) < 2 || text[0] != '\'' || text[1] < 'D' {
		return 0
	}
	// The long s folds to "s", and takes a byte more.
	for _, length := range [...]int{2, 3} {
		for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
			if len(text) >= length && equal(text[:length], suffix) {
				return length
			}
		}
	}
	return 0
}

// leaveLast shortens a run of n bytes of white space by its last character,
// which leads the next piece, unless that is all there is.
func leaveLast(text string, n int) int {
	if _, last := utf8.DecodeLastRuneInString(text[:n]); last < n {
		return n - last
	}
	return n
}

// splitSmolLM is GPT-2's split, applied after every digit has been set apart.
func splitSmolLM(text string) int {
	first, size := peek(text)
	if first == digit {
		return size
	}
	if n := contraction(text, func(a, b string) bool { return a == b }); n > 0 {
		return n
	}
	if first != space {
		return skip(text, size, first)
	}
	if second, _ := peek(text[size:]); text[0] == ' ' && (second == letter || second == symbol) {
		return skip(text, size, second)
	}
	n := skip(text, size, space)
	if next, _ := peek(text[n:]); next == end || next == digit {
		return n
	}
	return leaveLast(text, n)
}

func splitQwen2(text string) int {
	first, size := peek(text)
	if first == digit {
		return size
	}
	if n := contraction(text, strings.EqualFold); n > 0 {
		return n
	}
	second, _ := peek(text[size:])
	if first == letter || second == letter && text[0] != '\r' && text[0] != '\n' {
		return skip(text, size, letter)
	}
	return symbolsOrSpace(text, "\r\n")
}

// symbolsOrSpace takes a run of symbols with any of trailing after it, or else
// white space up to its last line break.
func symbolsOrSpace(text, trailing string) int {
	first, size := peek(text)
	second, _ := peek(text[size:])
	if first == symbol || text[0] == ' ' && second == symbol {
		rest := text[skip(text, size, symbol):]
		return len(text) - len(strings.TrimLeft(rest, trailing))
	}
	n := skip(text, size, space)
	if last := strings.LastIndexAny(text[:n], "\r\n"); last >= 0 {
		return last + 1
	}
	if n == len(text) {
		return n
	}
	return leaveLast(text, n)
}

// threeDigits returns the length of up to three digits at the start of text.
func threeDigits(text string) int {
	n := 0
	for range 3 {
		if c, size := peek(text[n:]); c == digit {
			n += size
		}
	}
	return n
}

func splitLlama3(text string) int {
	if n := threeDigits(text); n > 0 {
		return n
	}
	return splitQwen2(text)
}

// splitCL100k is Llama 3's split, but keeps the white space that ends a text whole.
func splitCL100k(text string) int {
	if skip(text, 0, space) == len(text) {
		return len(text)
	}
	return splitLlama3(text)
}

func splitO200k(text string) int {
	if n := threeDigits(text); n > 0 {
		return n
	}
	n := casedWord(text)
	if n == 0 && text[0] != '\r' && text[0] != '\n' {
		_, lead := peek(text)
		if word := casedWord(text[lead:]); word > 0 {
			n = lead + word
		}
	}
	if n == 0 {
		return symbolsOrSpace(text, "\r\n/")
	}
	return n + contraction(text[n:], strings.EqualFold)
}

// casedWord returns the length of the capitals and then small letters that text
// starts with. Marks and letters without case count as either.
func casedWord(text string) int {
	n, lastSmall := 0, 0
	for {
		capital, small, size := peekCase(text[n:])
		if !capital {
			break
		}
		n += size
		if small {
			lastSmall = n
		}
	}
	for {
		_, small, size := peekCase(text[n:])
		if !small {
			break
		}
		n += size
		lastSmall = n
	}
	return cmp.Or(lastSmall, n)
}

// peekCase says which cases the first character can stand for, and its length.
func peekCase(text string) (capital, small bool, size int) {
	r, size := firstCharacter(text)
	if r < utf8.RuneSelf {
		return r >= 'A' && r <= 'Z', r >= 'a' && r <= 'z', size
	}
	either := unicode.In(r, unicode.Lo, unicode.Lm, unicode.M)
	return either || unicode.In(r, unicode.Lu, unicode.Lt), either || unicode.IsLower(r), size
}
