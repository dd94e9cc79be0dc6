package lang

import (
	"iter"
	"slices"
	"strings"
)

// MaxDepth is how deep a value may nest. Anything deeper is not taken apart.
const MaxDepth = 64

// Code is a fragment of source as tokens, with its brackets paired.
type Code struct {
	Tokens []Token
	lang   *Language
	src    string
}

// Lex cuts source into tokens. It accepts any text, and may take 32 bytes for each byte of it.
func (l *Language) Lex(src string) Code {
	return l.LexInto(make([]Token, 0, min(2*len(src)/3+2, 256)), src)
}

// LexInto is Lex with a buffer for the tokens, which the Code uses if they fit.
func (l *Language) LexInto(buffer []Token, src string) Code {
	c := Code{lang: l, src: src, Tokens: buffer[:0]}
	s := scanner{lang: l, src: src}
	open := make([]int, 0, 16)
	for t := s.next(); t.Kind != TokenEnd; t = s.next() {
		at := len(c.Tokens)
		c.Tokens = append(c.Tokens, t)
		if t.Kind == TokenOpen {
			open = append(open, at)
		} else if t.Kind == TokenClose && len(open) > 0 {
			c.pair(open[len(open)-1], at)
			open = open[:len(open)-1]
		}
	}
	if l.generics && strings.Contains(src, "<") {
		c.pairAngles()
	}
	return c
}

func (c Code) pair(open, closing int) {
	c.Tokens[open].Kind, c.Tokens[open].partner = TokenOpen, int32(closing-open)
	c.Tokens[closing].Kind, c.Tokens[closing].partner = TokenClose, int32(open-closing)
}

// pairAngles makes brackets of the < and > around type arguments. Formatters
// put a space before a comparison and none before these, and no type holds && or +.
func (c Code) pairAngles() {
	var open []int
	var pairAll func(from, to, depth int)
	pairAll = func(from, to, depth int) {
		outer := len(open)
		for i := from; i < to; i++ {
			switch t := c.Tokens[i]; {
			case t.partner > 0:
				if depth < MaxDepth {
					pairAll(i+1, i+int(t.partner), depth+1)
				}
				i += int(t.partner)
			case t.Text == "<" && i+1 < to && c.opensTypes(i):
				open = append(open, i)
			case t.Text == ">" && len(open) > outer:
				c.pair(open[len(open)-1], i)
				open = open[:len(open)-1]
			case slices.Contains([]string{"&&", "||", "==", "===", "!=", "!==", ";"}, t.Text):
				open = open[:outer]
			}
		}
		open = open[:outer]
	}
	pairAll(0, len(c.Tokens), 0)
}

// opensTypes is true for the < of List<T> or static <T>, and false for that of a < b or a<1.
func (c Code) opensTypes(i int) bool {
	next := c.Tokens[i+1]
	tight := int(next.At) == c.Tokens[i].End() || next.Newline
	return tight && next.Kind != TokenNumber
}

// Len is the number of tokens.
func (c Code) Len() int { return len(c.Tokens) }

// At returns a token, counted from the end if i is negative, and the zero Token where there is none.
func (c Code) At(i int) Token {
	if i < 0 {
		i += len(c.Tokens)
	}
	if i < 0 || i >= len(c.Tokens) {
		return Token{}
	}
	return c.Tokens[i]
}

// Slice returns the tokens from one index up to another, or as many of them as there are.
func (c Code) Slice(from, to int) Code {
	to = max(min(to, len(c.Tokens)), 0)
	c.Tokens = c.Tokens[min(from, to):to]
	return c
}

// From returns the tokens from an index on.
func (c Code) From(i int) Code { return c.Slice(i, c.Len()) }

// Part returns the tokens of some of the code's own source. It lexes only source that is not there.
func (c Code) Part(src string) Code {
	at := int32(strings.Index(c.src, src))
	from, starts := slices.BinarySearchFunc(c.Tokens, at, func(t Token, at int32) int { return int(t.At - at) })
	to, _ := slices.BinarySearchFunc(c.Tokens, at+int32(len(src)), func(t Token, at int32) int { return int(t.At - at) })
	if part := c.Slice(from, to); starts && part.String() == src {
		return part
	}
	return c.lang.Lex(src)
}

// String returns the source from the first token to the last, so without the comments around them.
func (c Code) String() string {
	if len(c.Tokens) == 0 {
		return ""
	}
	return c.src[c.Tokens[0].At:c.At(-1).End()]
}

// Outer yields the tokens outside all brackets, with their indices. A pair of
// brackets is there as its opening one.
func (c Code) Outer() iter.Seq2[int, Token] {
	return func(yield func(int, Token) bool) {
		for i := 0; i < len(c.Tokens) && yield(i, c.Tokens[i]); {
			i += 1 + int(max(c.Tokens[i].partner, 0))
		}
	}
}

// Index returns the first of the Outer tokens that is one of texts, or -1.
func (c Code) Index(texts ...string) int {
	for i, t := range c.Outer() {
		if slices.Contains(texts, t.Text) {
			return i
		}
	}
	return -1
}

// Cut parts the code around the first of the Outer tokens that is one of texts.
func (c Code) Cut(texts ...string) (before, after Code, found bool) {
	i := c.Index(texts...)
	if i < 0 {
		return c, c.Slice(0, 0), false
	}
	return c.Slice(0, i), c.From(i + 1), true
}

// Group returns what lies within the bracket at an index, and what follows its partner.
func (c Code) Group(i int) (inside, after Code, ok bool) {
	closing := i + int(c.At(i).partner)
	if i < 0 || closing <= i || closing >= c.Len() {
		return c.Slice(0, 0), c, false
	}
	return c.Slice(i+1, closing), c.From(closing + 1), true
}

// lastGroup returns the index of the bracket that the last token closes, or -1.
func (c Code) lastGroup() int {
	if partner := int(c.At(-1).partner); partner < 0 {
		return max(c.Len()-1+partner, -1)
	}
	return -1
}

// unwrapped returns the code less the round brackets around all of it.
func (c Code) unwrapped() Code {
	for c.At(0).Text == "(" && c.lastGroup() == 0 {
		c = c.Slice(1, c.Len()-1)
	}
	return c
}

// trimmed returns the code less a closing semicolon.
func (c Code) trimmed() Code {
	if c.At(-1).Text == ";" {
		return c.Slice(0, c.Len()-1)
	}
	return c
}

// Items parts a list at its commas, though not at those between the
// parameters of a lambda or the variables of a comprehension.
func (c Code) Items() []Code {
	var items []Code
	for item := range c.items() {
		items = append(items, item)
	}
	return items
}

func (c Code) items() iter.Seq[Code] {
	return func(yield func(Code) bool) {
		start, until := 0, ""
		for i, t := range c.Outer() {
			switch {
			case until != "":
				if t.Text == until {
					until = ""
				}
			case t.Text == ",":
				if !yield(c.Slice(start, i)) {
					return
				}
				start = i + 1
			case t.Kind == TokenWord || i == start && t.Kind == TokenOperator:
				until = c.lang.binders[t.Text]
			}
		}
		if start < c.Len() {
			yield(c.From(start))
		}
	}
}

// Balanced reports whether every bracket and every string is closed.
func (c Code) Balanced() bool {
	return !slices.ContainsFunc(c.Tokens, func(t Token) bool {
		return t.Kind == TokenBroken || (t.Kind == TokenOpen || t.Kind == TokenClose) && t.partner == 0
	})
}

// Mentions reports whether a word is among the tokens.
func (c Code) Mentions(word string) bool {
	return slices.ContainsFunc(c.Tokens, func(t Token) bool { return t.Text == word })
}
