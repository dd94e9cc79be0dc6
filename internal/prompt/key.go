package prompt

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxTakenApart is the longest source whose items are listed, in bytes. A longer
// case fits no prompt, and its items would take many times its size.
const maxTakenApart = 64 << 10

// setKeys gives c its keys. Only a result that is written out in full can
// contradict another, so f(1) == g(2) has no InputKey.
func (l *language) setKeys(c *Case) {
	k := keyer{out: make([]byte, 0, len(c.Text)+8)}
	if c.Input == "" {
		k.write(l.scan(c.Text), false)
		c.Key = string(k.out)
		return
	}
	k.write(l.scan(c.Input), false)
	inputSize := len(k.out)
	var exact bool
	if c.Raises != "" {
		k.out = append(k.out, " raises "...)
		k.write(l.scan(c.Raises), false)
		exact = isOneException(c.Raises)
	} else {
		k.out = append(k.out, "=="...)
		exact = k.write(l.scan(c.Output), true)
	}
	c.Key = string(k.out)
	if exact {
		c.InputKey = c.Key[:inputSize]
	}
}

// isOneException is false for a choice of exceptions, or the root of them all.
func isOneException(name string) bool {
	switch name {
	case "Exception", "BaseException", "Error", "Throwable", "RuntimeException":
		return false
	}
	return !strings.ContainsAny(name, "( ")
}

func (l *language) isLiteral(src string) bool {
	// Nearly every left side starts with the function's name.
	s := l.scan(src)
	if first := s.peek(); first.kind == tokenWord && !l.isLiteralWord(first.text) {
		return false
	}
	var k keyer
	return k.write(s, true)
}

// isLiteralWord reports whether a value that is written out in full may hold the word.
func (l *language) isLiteralWord(word string) bool {
	switch word {
	case l.yes, l.no, l.null:
		return true
	case "undefined":
		return l.isScript()
	case "vec", "Some", "Ok", "Err", "to_string":
		return l.name == Rust
	case "List", "of", "new", "long", "double", "boolean", "char", "String":
		return l.name == Java
	case "map", "string", "bool", "byte", "rune", "int64", "float64":
		return l.name == Go
	case "int":
		return l.name == Go || l.name == Java
	}
	return false
}

// keyer spells source in one way, whatever its spacing, comments, quotes and
// trailing commas.
type keyer struct {
	scanner
	out []byte
	// byValue also makes values that compare equal look alike: 2 and 2.0, or
	// two orders of one dictionary. A function can tell those apart in its input.
	byValue bool
	// computed is set once the source proves to be more than a literal.
	computed bool
}

// write appends the key of the source, and reports whether it is a literal.
func (k *keyer) write(s scanner, byValue bool) bool {
	k.scanner, k.byValue, k.computed = s, byValue, len(s.src) > maxTakenApart
	for k.at < len(k.src) {
		k.group("", false, 0)
	}
	return !k.computed
}

// group writes tokens up to the bracket that closes open. In a call or an
// index, the bracket follows a value.
func (k *keyer) group(open string, follows bool, depth int) {
	var starts []int // of each item, if they may need sorting
	sortable := k.byValue && open == "{" && len(k.src) <= maxTakenApart
	if sortable {
		starts = append(starts, len(k.out))
	}
	var last token
	commas, pairs := 0, false
	t := k.next()
	for ; t.kind != tokenEnd && t.kind != tokenClose; last, t = t, k.next() {
		afterValue := last.kind != tokenEnd && last.kind != tokenOperator
		switch {
		case t.kind == tokenOpen && depth < MaxDepth:
			k.computed = k.computed || afterValue && k.lang.name == Python
			k.out = append(k.out, t.text...)
			k.group(t.text, afterValue, depth+1)
		case t.text == ",":
			commas++
			oneTuple := open == "(" && !follows && commas == 1
			if k.peek().kind != tokenClose || oneTuple {
				k.out = append(k.out, ',')
				if sortable {
					starts = append(starts, len(k.out))
				}
			}
		default:
			pairs = pairs || t.text == ":"
			k.atom(t, afterValue)
		}
	}
	// (2) equals 2, and a bare 1, 2 equals (1, 2).
	redundant := open == "(" && !follows && commas == 0 && last.kind != tokenEnd
	k.computed = k.computed || redundant || open == "" && commas > 0 && k.lang.name != Go
	if len(starts) > 1 && (pairs || k.lang.name == Python) {
		k.sortItems(starts)
	}
	k.out = append(k.out, t.text...)
}

func (k *keyer) sortItems(starts []int) {
	body := append(bytes.Clone(k.out[starts[0]:]), ',')
	items := make([][]byte, len(starts))
	for i := len(starts) - 1; i >= 0; i-- {
		at := starts[i] - starts[0]
		body, items[i] = body[:at], body[at:len(body)-1]
	}
	slices.SortFunc(items, bytes.Compare)
	k.out = append(k.out[:starts[0]], bytes.Join(items, []byte{','})...)
}

func (k *keyer) atom(t token, afterValue bool) {
	python := k.lang.name == Python
	if afterValue && t.kind != tokenOperator {
		k.out = append(k.out, ' ')
		k.computed = k.computed || python
	}
	switch {
	case t.kind == tokenString:
		k.quoted(t.text)
	case t.kind == tokenNumber:
		k.number(t.text)
	case t.kind == tokenWord && k.lang.isScript() && k.peek().text == ":":
		k.quoted(`"` + t.text + `"`)
	case python && k.byValue && t.text == "True":
		k.out = append(k.out, '1')
	case python && k.byValue && t.text == "False":
		k.out = append(k.out, '0')
	case t.text == "-" && k.byValue && !afterValue && isZero(k.peek().text):
	case t.text == ";" && k.peek().kind == tokenEnd:
	default:
		k.out = append(k.out, t.text...)
		k.computed = k.computed || !k.lang.isLiteralWord(t.text) && !k.isLiteralOperator(t.text, afterValue)
	}
}

func (k *keyer) isLiteralOperator(operator string, afterValue bool) bool {
	switch operator {
	case ":":
		return true
	case "-":
		return !afterValue
	case "!":
		return k.lang.name == Rust && afterValue
	case ".":
		return k.lang.name == Java || k.lang.name == Rust
	}
	return false
}

func isZero(number string) bool { return number == "0" || number == "0.0" }

func (k *keyer) number(text string) {
	text = strings.ReplaceAll(text, "_", "")
	if k.lang.name == Java {
		text = strings.TrimSuffix(text, "L")
	}
	digits := 0
	for digits < len(text) && isDigit(text[digits]) {
		digits++
	}
	if digits == len(text) {
		k.out = append(k.out, text...)
		return
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		k.out = strconv.AppendUint(k.out, n, 10)
		return
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || f > 1e20:
		k.out, k.computed = append(k.out, text...), true
	case f == math.Trunc(f) && (k.byValue || k.lang.isScript()):
		k.out = strconv.AppendFloat(k.out, f, 'f', -1, 64)
	default:
		k.out = strconv.AppendFloat(k.out, f, 'e', -1, 64)
	}
}

// quoted writes a string literal's value, with only quotes and backslashes escaped.
func (k *keyer) quoted(literal string) {
	start := strings.IndexAny(literal, "\"'`")
	prefix, quote := strings.ToLower(literal[:start]), k.lang.delimiter(literal[start:])
	body := literal[start+len(quote) : len(literal)-len(quote)]
	raw := strings.Contains(prefix, "r") || quote == "`" && k.lang.name == Go
	interpolated := strings.Contains(prefix, "f") || quote == "`" && !raw && strings.Contains(body, "${")
	k.computed = k.computed || interpolated
	switch {
	case interpolated:
		k.out = append(k.out, 'f')
	case strings.Contains(prefix, "b"):
		k.out = append(k.out, 'b')
	case quote == "'" && !k.lang.isDynamic():
		k.out = append(k.out, 'c')
	}

	k.out = append(k.out, '"')
	for body != "" {
		plain := strings.IndexAny(body, `\"`)
		if plain < 0 {
			k.out = append(k.out, body...)
			break
		}
		k.out = append(k.out, body[:plain]...)
		r, rest := rune(body[plain]), body[plain+1:]
		if r == '\\' && !raw {
			r, rest = k.unescape(body[plain:])
		}
		if r == '\\' || r == '"' {
			k.out = append(k.out, '\\')
		}
		k.out, body = utf8.AppendRune(k.out, r), rest
	}
	k.out = append(k.out, '"')
}

// unescape reads the escape that starts text. One that it does not know stays
// as it is, and leaves the string's value in doubt.
func (k *keyer) unescape(text string) (rune, string) {
	quote := byte('"')
	if strings.HasPrefix(text, `\'`) {
		quote = '\''
	}
	r, _, rest, err := strconv.UnquoteChar(text, quote)
	if err != nil {
		k.computed = true
		return '\\', text[1:]
	}
	return r, rest
}
