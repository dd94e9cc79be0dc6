package trait

import (
	"math"
	"strconv"
	"strings"
)

// kind is the type of a value, as far as behaviour depends on it.
type kind uint8

const (
	// opaque is source text that is no literal, such as a name or a sum.
	opaque kind = iota
	null
	boolean
	integer
	float
	text
	list
	mapping
)

// value is a literal of any of the prompt languages.
type value struct {
	kind kind
	// number is that of a boolean, an integer or a float.
	number float64
	// text is a string's content, with its escapes as written, and the source
	// of anything else.
	text string
	// items holds a mapping's keys and values in turn.
	items []value
}

func (v *value) numeric() bool { return v.kind == integer || v.kind == float }

// maxDepth bounds recursion. Brackets within more than this are passed over.
const maxDepth = 16

// parser reads source text leniently, in linear time. Its values are good until
// its next reset.
type parser struct {
	source string
	at     int
	// pending holds the items of the open brackets, and done of the closed.
	pending, done []value
}

func (p *parser) reset() { p.done = p.done[:0] }

// parse never fails: what it cannot read is opaque.
func (p *parser) parse(source string) value {
	p.source, p.at = source, 0
	v := p.items(0)
	if len(v.items) == 1 {
		return v.items[0]
	}
	return v
}

// items reads up to and including a closing bracket.
func (p *parser) items(depth int) value {
	v, start, base := value{kind: list}, p.at, len(p.pending)
	for p.at < len(p.source) {
		if item, ok := p.item(depth); ok {
			p.pending = append(p.pending, item)
		}
		if p.at == len(p.source) {
			break
		}
		separator := p.source[p.at]
		p.at++
		if separator == ':' {
			v.kind = mapping
		} else if separator != ',' {
			break
		}
	}
	first := len(p.done)
	p.done, p.pending = append(p.done, p.pending[base:]...), p.pending[:base]
	v.items, v.text = p.done[first:], p.source[start:p.at]
	return v
}

// item reads up to a separator. Of what it finds, a string counts first, as in
// "a".to_string(), and then the last brackets, as in f(1), vec![1] or []int{1}.
func (p *parser) item(depth int) (v value, ok bool) {
	start := p.at
scan:
	for p.at < len(p.source) {
		switch c := p.source[p.at]; c {
		case ',', ')', ']', '}':
			break scan
		case ':':
			if !strings.HasPrefix(p.source[p.at:], "::") {
				break scan
			}
			p.at += 2
		case '\'', '"', '`':
			v = p.quoted(c)
		case '(', '[', '{':
			if p.at++; depth < maxDepth {
				if inner := p.items(depth + 1); v.kind != text {
					v = inner
				}
			}
		case '=':
			if p.at++; v.kind == opaque {
				start = p.at // a keyword argument's name is not its value
			}
		default:
			p.at++
		}
	}
	if v.kind != opaque {
		return v, true
	}
	word := strings.TrimSpace(p.source[start:p.at])
	return scalar(word), word != ""
}

func (p *parser) quoted(quote byte) value {
	start := p.at + 1
	end := start
	for end < len(p.source) && p.source[end] != quote {
		if p.source[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(p.source))
	p.at = min(end+1, len(p.source))
	return value{kind: text, text: p.source[start:end]}
}

func scalar(word string) value {
	v := value{text: word}
	switch word {
	case "":
	case "True", "true":
		v.kind, v.number = boolean, 1
	case "False", "false":
		v.kind = boolean
	case "None", "null", "nil", "undefined":
		v.kind = null
	default:
		if c := word[0]; c != '-' && c != '.' && (c < '0' || c > '9') {
			break
		}
		// The suffixes are those of Java's longs and JavaScript's big integers.
		if n, err := strconv.ParseFloat(strings.TrimRight(word, "Ln"), 64); err == nil && !math.IsInf(n, 0) {
			if v.kind, v.number = integer, n; strings.ContainsAny(word, ".eE") {
				v.kind = float
			}
		}
	}
	return v
}
