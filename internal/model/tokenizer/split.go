package tokenizer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// qwen2Pattern is the pre-tokenizer that splitQwen2 implements.
const qwen2Pattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

type class uint8

const (
	end class = iota
	letter
	digit
	space
	symbol
)

// peek returns the class and the length of the first character.
func peek(text string) (class, int) {
	if text == "" {
		return end, 0
	}
	switch c := text[0]; {
	case c >= '0' && c <= '9':
		return digit, 1
	case c|0x20 >= 'a' && c|0x20 <= 'z':
		return letter, 1
	case c == ' ' || c >= '\t' && c <= '\r':
		return space, 1
	case c < utf8.RuneSelf:
		return symbol, 1
	}
	switch r, size := utf8.DecodeRuneInString(text); {
	case unicode.IsLetter(r):
		return letter, size
	case unicode.IsNumber(r):
		return digit, size
	case unicode.IsSpace(r):
		return space, size
	default:
		return symbol, size
	}
}

// skip returns where the run of one class that starts at from ends.
func skip(text string, from int, of class) int {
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
	if text[0] != '\'' {
		return 0
	}
	for _, suffix := range [...]string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"} {
		if len(text) >= len(suffix) && equal(text[:len(suffix)], suffix) {
			return len(suffix)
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
	if first == symbol || text[0] == ' ' && second == symbol {
		return len(text) - len(strings.TrimLeft(text[skip(text, size, symbol):], "\r\n"))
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
