package lang

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

// AppendKey spells the code in one way, whatever its spacing, comments, quotes
// and trailing commas. Code with equal keys does the same thing.
func (c Code) AppendKey(out []byte) []byte {
	depth := 0
	for i, t := range c.Tokens {
		if c.lang.indented && t.Newline && depth == 0 && i > 0 {
			lineStart := strings.LastIndexByte(c.src[:t.At], '\n')
			out = append(out, c.src[lineStart:t.At]...)
		}
		switch {
		case t.Kind == TokenOpen:
			depth++
		case t.Kind == TokenClose:
			depth--
		case t.Text == ";" && i == c.Len()-1, t.Text == "," && c.isSpareComma(i):
			continue
		case t.Kind != TokenOperator:
			out = append(c.appendAtom(out, i), ' ')
			continue
		}
		out = append(out, t.Text...)
	}
	return out
}

// isSpareComma is true for a comma before a closing bracket, but for that of (1,) or a[1,].
func (c Code) isSpareComma(i int) bool {
	closing := c.At(i + 1)
	open := i + 1 + int(closing.partner)
	if closing.Kind != TokenClose || open < 0 || open > i {
		return false
	}
	follows := open > 0 && c.At(open-1).Kind != TokenOperator && c.At(open-1).Kind != TokenOpen
	makesTuple := closing.Text == ")" && !follows || closing.Text == "]" && follows && c.lang.indented
	return !makesTuple || c.Slice(open+1, i).Index(",") >= 0
}

func (c Code) appendAtom(out []byte, i int) []byte {
	t := c.Tokens[i]
	if t.Kind == TokenWord {
		if c.lang.bareKeys && c.At(i+1).Text == ":" && i > 0 && (c.At(i-1).Text == "{" || c.At(i-1).Text == ",") {
			return appendText(out, String, t.Text)
		}
		return append(out, t.Text...)
	}
	if _, isPlain := plainInteger(t.Text); isPlain {
		return append(out, t.Text...)
	}
	switch v := c.lang.atom(t); {
	case !v.Literal:
		return append(out, t.Text...)
	case v.IsText():
		return appendText(out, v.Kind, v.Text)
	default:
		// A function can tell 1 from 1.0 and 1L.
		_, suffix := c.lang.cutNumberSuffix(t.Text)
		out = append(append(out, v.Text...), strings.ToLower(suffix)...)
		if v.Kind == Float && !c.lang.oneNumberType {
			out = append(out, '.')
		}
		return out
	}
}

func appendText(out []byte, kind Kind, text string) []byte {
	out = strconv.AppendInt(append(out, '"', byte(kind)), int64(len(text)), 10)
	return append(append(out, ':'), text...)
}

// AppendValueKey spells a Literal so that values which compare equal look alike:
// 2 and 2.0, or two orders of one dictionary.
func (l *Language) AppendValueKey(out []byte, v *Value) []byte {
	out = append(out, v.Wrapper...)
	switch {
	case v.Kind == Int:
		return append(out, v.Text...)
	case v.Kind == Float && v.Number == math.Trunc(v.Number), v.Kind == Char, v.Kind == Bool && l.boolsAreNumbers:
		return strconv.AppendInt(out, int64(v.Number), 10)
	case v.IsText():
		return appendText(out, v.Kind, v.Text)
	case !v.IsCollection():
		return append(out, v.Text...)
	}
	out = append(out, '(', byte(v.Kind))
	if v.Kind == List || v.Kind == Tuple {
		for i := range v.Items {
			out = append(l.AppendValueKey(out, &v.Items[i]), ',')
		}
		return append(out, ')')
	}
	members := make([][]byte, 0, len(v.Items))
	for i := 0; i < len(v.Items); i++ {
		member := l.AppendValueKey(nil, &v.Items[i])
		if v.Kind == Map {
			i++
			member = l.AppendValueKey(append(member, '='), &v.Items[i])
		}
		members = append(members, member)
	}
	slices.SortFunc(members, bytes.Compare)
	members = slices.CompactFunc(members, bytes.Equal)
	return append(append(out, bytes.Join(members, []byte{','})...), ')')
}
