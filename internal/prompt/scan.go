package prompt

import "strings"

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenNumber
	tokenString
	tokenOpen
	tokenClose
	tokenOperator
	// tokenBroken is a string that never ends.
	tokenBroken
)

type token struct {
	kind tokenKind
	text string
	// at is the offset of text. depth counts the brackets around the token; a
	// bracket is outside itself.
	at, depth int
	// newline is set where a line ends between this token and the one before.
	newline bool
}

func (t token) end() int { return t.at + len(t.text) }

// scanner cuts source into tokens, well enough to tell strings, comments and
// brackets from the rest. It accepts any text and allocates nothing.
type scanner struct {
	lang      *language
	src       string
	at, depth int
}

func (l *language) scan(src string) scanner { return scanner{lang: l, src: src} }

func (s *scanner) next() token {
	newline := s.skipSpace()
	t := token{at: s.at, depth: s.depth, newline: newline}
	rest := s.src[s.at:]
	if rest == "" {
		return t
	}
	size := 1
	switch c := rest[0]; {
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		t.kind, size = tokenNumber, numberLength(rest)
	case isWordByte(c):
		for size < len(rest) && isWordByte(rest[size]) {
			size++
		}
		t.kind = tokenWord
		if s.lang.name == Python && size <= 2 && strings.Trim(rest[:size], "rRbBuUfF") == "" && s.opensString(rest[size:]) {
			var body int
			t.kind, body = s.stringLength(rest[size:])
			size += body
		}
	case c == '(' || c == '[' || c == '{':
		t.kind = tokenOpen
		s.depth++
	case c == ')' || c == ']' || c == '}':
		s.depth--
		t.kind, t.depth = tokenClose, s.depth
	case s.opensString(rest):
		t.kind, size = s.stringLength(rest)
	default:
		t.kind, size = tokenOperator, operatorLength(rest)
	}
	t.text = rest[:size]
	s.at += size
	return t
}

func (s *scanner) peek() token {
	ahead := *s
	return ahead.next()
}

// skipSpace passes white space and comments, and reports whether a line ended.
func (s *scanner) skipSpace() (newline bool) {
	for s.at < len(s.src) {
		switch c := s.src[s.at]; {
		case c == ' ' || c == '\t' || c == '\n':
			newline = newline || c == '\n'
			s.at++
		case c == s.lang.lineComment[0] && strings.HasPrefix(s.src[s.at:], s.lang.lineComment):
			line, _, _ := strings.Cut(s.src[s.at:], "\n")
			s.at += len(line)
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
	if s.lang.name != Rust || rest[0] != '\'' {
		return true
	}
	// In Rust 'a is a lifetime, and 'a' a character.
	name := 1
	for name < len(rest) && isWordByte(rest[name]) {
		name++
	}
	return name == 1 || strings.HasPrefix(rest[name:], "'")
}

func (s *scanner) stringLength(rest string) (tokenKind, int) {
	quote := s.lang.delimiter(rest)
	raw := s.lang.name == Go && quote == "`"
	for i := len(quote); i < len(rest); i++ {
		if rest[i] == '\\' && !raw {
			i++
		} else if rest[i] == quote[0] && strings.HasPrefix(rest[i:], quote) {
			return tokenString, i + len(quote)
		}
	}
	return tokenBroken, len(rest)
}

// delimiter returns the quotes that open a string literal.
func (l *language) delimiter(literal string) string {
	if l.name == Python && len(literal) >= 3 && literal[1] == literal[0] && literal[2] == literal[0] {
		return literal[:3]
	}
	return literal[:1]
}

func numberLength(rest string) int {
	size := 1
	for ; size < len(rest); size++ {
		c := rest[size]
		exponentSign := (c == '-' || c == '+') && rest[size-1]|0x20 == 'e' && rest[1]|0x20 != 'x'
		if !isWordByte(c) && c != '.' && !exponentSign {
			break
		}
	}
	return size
}

func operatorLength(rest string) int {
	if strings.HasPrefix(rest, "===") || strings.HasPrefix(rest, "!==") {
		return 3
	}
	switch rest[:min(2, len(rest))] {
	case "==", "!=", "<=", ">=", "&&", "||", "->", "=>", "::":
		return 2
	}
	return 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

// cutGroup cuts src after the bracket that closes the one it starts with.
func (l *language) cutGroup(src string) (inside, rest string, ok bool) {
	s := l.scan(src)
	first := s.next()
	if first.kind != tokenOpen {
		return "", src, false
	}
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		if t.depth == 0 {
			return src[first.end():t.at], src[t.end():], true
		}
	}
	return "", src, false
}

// splitList cuts src at the commas outside all brackets. In a list of types,
// < and > are brackets too.
func (l *language) splitList(src string, types bool) []string {
	var items []string
	s, start, angles := l.scan(src), 0, 0
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		switch {
		case t.depth > 0:
		case types && t.text == "<":
			angles++
		case types && t.text == ">":
			angles--
		case t.text == "," && angles == 0:
			items = append(items, strings.TrimSpace(src[start:t.at]))
			start = t.end()
		}
	}
	if last := strings.TrimSpace(src[start:]); last != "" {
		items = append(items, last)
	}
	return items
}
