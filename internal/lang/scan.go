package lang

import (
	"slices"
	"strings"
)

// lexicon holds the rules by which a language's source is cut into tokens.
type lexicon struct {
	// quotes open strings, and tripleQuotes are those that may come in threes.
	quotes, tripleQuotes string
	// stringPrefixes are the letters that may stand before a quote.
	stringPrefixes string
	// rawQuote opens a string with no escapes, and templateQuote one that may hold ${…}.
	rawQuote, templateQuote byte
	// characters is set where a single quote opens a character, not a string.
	characters bool
	// byteEscapes is set where \xe9 is one byte of a string, not the character é.
	byteEscapes bool
	// hashedStrings allows r#"…"#, and lifetimes allows 'a.
	hashedStrings, lifetimes bool
	blockComments, regexps   bool
	// generics is set where < and > may be brackets.
	generics bool
	// indented is set where line ends and indentation have meaning.
	indented bool
}

// TokenKind is the broad class of a token.
type TokenKind uint8

// The kinds of token.
const (
	TokenEnd TokenKind = iota
	TokenWord
	TokenNumber
	TokenString
	TokenRegexp
	TokenOpen
	TokenClose
	TokenOperator
	// TokenBroken is a string that never ends.
	TokenBroken
)

// Token is a word, a literal, a bracket or an operator. Comments and white space are not tokens.
type Token struct {
	Text string
	// At is the offset of Text in the source.
	At   int32
	Kind TokenKind
	// Newline is set where a line ends between this token and the one before.
	Newline bool
	// partner is the distance in tokens to a bracket's other half, and zero where it has none.
	partner int32
}

// End is the offset just past the token.
func (t Token) End() int { return int(t.At) + len(t.Text) }

// scanner cuts source into tokens. It accepts any text and allocates nothing.
type scanner struct {
	lang *Language
	src  string
	at   int
	last Token
	// nesting counts the template literals that the scanner is inside.
	nesting int
}

func (s *scanner) next() Token {
	newline := s.skipSpace()
	t := Token{At: int32(s.at), Newline: newline}
	if rest := s.src[s.at:]; rest != "" {
		var size int
		t.Kind, size = s.measure(rest)
		t.Text = rest[:size]
		s.at += size
	}
	s.last = t
	return t
}

// measure returns the kind and the length of the token that starts rest.
func (s *scanner) measure(rest string) (TokenKind, int) {
	switch c := rest[0]; {
	case isDigit(c), c == '.' && len(rest) > 1 && isDigit(rest[1]) && !s.afterValue():
		return TokenNumber, numberLength(rest)
	case isWordByte(c):
		return s.word(rest)
	case c == '(' || c == '[' || c == '{':
		return TokenOpen, 1
	case c == ')' || c == ']' || c == '}':
		return TokenClose, 1
	case c == ',':
		return TokenOperator, 1
	case s.opensString(rest):
		return s.quoted(rest)
	case c == '/' && s.lang.regexps && !s.afterValue() && s.last.Text != "<":
		if size := regexpLength(rest); size > 0 {
			return TokenRegexp, size
		}
	}
	return TokenOperator, s.operatorLength(rest)
}

func (s *scanner) afterValue() bool {
	switch s.last.Kind {
	case TokenEnd, TokenOperator, TokenOpen:
		return false
	case TokenWord:
		return s.last.Text != "return" && !slices.Contains(s.lang.operatorWords, s.last.Text)
	}
	return true
}

// word reads a name, or a string with a prefix such as rb.
func (s *scanner) word(rest string) (TokenKind, int) {
	size := wordLength(rest)
	if size > 2 || strings.Trim(rest[:size], s.lang.stringPrefixes) != "" {
		return TokenWord, size
	}
	if s.lang.hashedStrings && rest[size-1] == 'r' {
		quoted := strings.TrimLeft(rest[size:], "#")
		if body, ok := strings.CutPrefix(quoted, `"`); ok {
			closing := `"` + rest[size:len(rest)-len(quoted)]
			if _, after, closed := strings.Cut(body, closing); closed {
				return TokenString, len(rest) - len(after)
			}
			return TokenBroken, len(rest)
		}
	}
	if !s.opensString(rest[size:]) {
		return TokenWord, size
	}
	kind, body := s.quoted(rest[size:])
	return kind, size + body
}

// skipSpace passes white space and comments, and reports whether a line ended.
func (s *scanner) skipSpace() (newline bool) {
	for s.at < len(s.src) {
		rest := s.src[s.at:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
			newline = newline || c == '\n'
			s.at++
		case c == '\\' && s.lang.indented && strings.HasPrefix(rest, "\\\n"):
			s.at += 2
		case c == s.lang.LineComment[0] && strings.HasPrefix(rest, s.lang.LineComment):
			line, _, _ := strings.Cut(rest, "\n")
			s.at += len(line)
		case c == '/' && s.lang.blockComments && strings.HasPrefix(rest, "/*"):
			comment, after, _ := strings.Cut(rest[2:], "*/")
			newline = newline || strings.Contains(comment, "\n")
			s.at = len(s.src) - len(after)
		default:
			return newline
		}
	}
	return newline
}

func (s *scanner) opensString(rest string) bool {
	if rest == "" || strings.IndexByte(s.lang.quotes, rest[0]) < 0 {
		return false
	}
	if !s.lang.lifetimes || rest[0] != '\'' {
		return true
	}
	name := wordLength(rest[1:])
	return name == 0 || strings.HasPrefix(rest[1+name:], "'")
}

func (s *scanner) quoted(rest string) (TokenKind, int) {
	quote := s.lang.delimiter(rest)
	for i := len(quote); i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\' && quote[0] != s.lang.rawQuote:
			i++
		case c == quote[0] && strings.HasPrefix(rest[i:], quote):
			return TokenString, i + len(quote)
		case c == '$' && quote[0] == s.lang.templateQuote && strings.HasPrefix(rest[i:], "${") && s.nesting < MaxDepth:
			i += s.bracedLength(rest[i+1:])
		}
	}
	return TokenBroken, len(rest)
}

// bracedLength measures the expression of a template literal, with its braces.
func (s *scanner) bracedLength(rest string) int {
	inner := scanner{lang: s.lang, src: rest, nesting: s.nesting + 1}
	for depth := 0; ; {
		switch inner.next().Kind {
		case TokenOpen:
			depth++
		case TokenClose:
			depth--
		case TokenEnd:
			depth = 0
		}
		if depth == 0 {
			return inner.at
		}
	}
}

// delimiter returns the quotes that open a string literal.
func (l *Language) delimiter(literal string) string {
	if len(literal) >= 3 && literal[1] == literal[0] && literal[2] == literal[0] && strings.IndexByte(l.tripleQuotes, literal[0]) >= 0 {
		return literal[:3]
	}
	return literal[:1]
}

// regexpLength is zero where no regular expression ends on the line.
func regexpLength(rest string) int {
	const longest = 4 << 10 // keeps a line of slashes that never close from taking quadratic time
	inClass := false
	for i := 1; i < min(len(rest), longest) && rest[i] != '\n'; i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1 + wordLength(rest[i+1:])
		}
	}
	return 0
}

func numberLength(rest string) int {
	hasPoint := rest[0] == '.'
	for size := 1; size < len(rest); size++ {
		c := rest[size]
		exponentSign := (c == '-' || c == '+') && rest[size-1]|0x20 == 'e' && rest[1]|0x20 != 'x'
		point := c == '.' && !hasPoint && continuesNumber(rest[size+1:])
		if !isWordByte(c) && !point && !exponentSign {
			return size
		}
		hasPoint = hasPoint || point
	}
	return len(rest)
}

// continuesNumber tells what follows the point in 1.5 or 1.f from that in 1..9 or 1.max(2).
func continuesNumber(rest string) bool {
	word := rest[:wordLength(rest)]
	return !strings.HasPrefix(rest, ".") && (len(word) < 2 || isDigit(word[0]) || isDigit(word[1]))
}

func (s *scanner) operatorLength(rest string) int {
	switch rest[:min(3, len(rest))] {
	case "===", "!==", "...":
		return 3
	}
	switch rest[:min(2, len(rest))] {
	case "==", "!=", "<=", ">=", "&&", "||", "->", "=>", ":=", "**", "<<", "??", "..":
		return 2
	case ">>":
		if !s.lang.generics {
			return 2
		}
	case "::":
		if !s.lang.indented {
			return 2
		}
	}
	return 1
}

func wordLength(rest string) int {
	size := 0
	for size < len(rest) && isWordByte(rest[size]) {
		size++
	}
	return size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}
