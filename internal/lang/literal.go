package lang

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// atom reads a single token.
func (l *Language) atom(t Token) (v Value) {
	l.readAtom(&v, &t)
	return v
}

// readAtom is atom for a zero Value that is in its place already.
func (l *Language) readAtom(v *Value, t *Token) {
	v.Source, v.Text = t.Text, t.Text
	switch {
	case t.Kind == TokenNumber:
		l.readNumber(v)
	case t.Kind == TokenString:
		l.readString(v)
	case t.Kind == TokenRegexp:
		v.Kind = Regexp
	case t.Kind != TokenWord:
	case t.Text == l.True:
		v.Kind, v.Number, v.Literal = Bool, 1, true
	case t.Text == l.False:
		v.Kind, v.Literal = Bool, true
	case t.Text == l.Null || t.Text == l.looseNull:
		v.Kind, v.Literal = Null, t.Text == l.Null
	default:
		v.Kind = Name
	}
}

// readNumber sets Text to the number's decimal digits, with no suffix.
func (l *Language) readNumber(v *Value) {
	if n, ok := plainInteger(v.Source); ok {
		v.Kind, v.Number, v.Literal = Int, float64(n), true
		return
	}
	digits, suffix := l.cutNumberSuffix(strings.ReplaceAll(v.Source, "_", ""))
	floating := strings.ContainsAny(suffix, "fFdD") || strings.Contains(digits, ".")
	if !floating && l.readInteger(v, digits) {
		return
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil {
		v.Kind, v.Number, v.Literal = Float, f, f < 1<<53
		v.Text = strconv.FormatFloat(f, 'g', -1, 64)
	}
}

// readInteger reports whether the digits are those of an integer, in any base.
func (l *Language) readInteger(v *Value, digits string) bool {
	const longest = 4096 // digits; converting more takes quadratic time
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		v.Kind, v.Number, v.Text, v.Literal = Int, float64(n), digits, true
		if digits[0] == '0' {
			v.Text = strconv.FormatInt(n, 10)
			// In Java 0xFFFFFFFF is -1.
			v.Literal = n <= math.MaxInt32 || !l.wrapsHex
		}
		return true
	}
	if len(digits) > longest {
		return false
	}
	n, ok := new(big.Int).SetString(digits, 0)
	if ok {
		v.Kind, v.Text, v.Literal = Int, n.String(), !l.wrapsHex
		v.Number, _ = n.Float64()
	}
	return ok
}

// plainInteger reads what most numbers are, a few decimal digits, without the work of the general case.
func plainInteger(digits string) (n int64, ok bool) {
	const longest = 18
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return 0, false
		}
		n = 10*n + int64(digits[i]-'0')
	}
	return n, len(digits) <= longest && (digits[0] != '0' || len(digits) == 1)
}

func (l *Language) cutNumberSuffix(number string) (digits, suffix string) {
	hex := len(number) > 1 && number[1]|0x20 == 'x'
	for _, suffix := range l.numberSuffixes {
		isHexDigit := hex && strings.ContainsAny(suffix[:1], "fFdD")
		if digits, ok := strings.CutSuffix(number, suffix); ok && !isHexDigit {
			return digits, suffix
		}
	}
	return number, ""
}

// readString sets Text to the string's content, with its escapes decoded.
func (l *Language) readString(v *Value) {
	start := strings.IndexAny(v.Source, l.quotes)
	prefix := strings.ToLower(v.Source[:start])
	quote := l.delimiter(v.Source[start:])
	body := v.Source[start+len(quote) : len(v.Source)-len(quote)-strings.Count(prefix, "#")]

	v.Kind, v.Text, v.Literal = String, body, true
	switch {
	case strings.ContainsAny(prefix, "ft"), quote[0] == l.templateQuote && strings.Contains(body, "${"):
		v.Literal = false
		return
	case quote == "'" && l.characters:
		v.Kind = Char
	case strings.Contains(prefix, "b"):
		// Where bytes are an array, they also equal a list of numbers.
		v.Kind, v.Literal = Bytes, !l.characters
	case len(quote) == 3 && !l.indented:
		v.Literal = false // a text block, whose indentation is not its content
	}
	raw := strings.Contains(prefix, "r") || quote[0] == l.rawQuote
	if !raw && strings.Contains(body, `\`) {
		var known bool
		v.Text, known = unescape(body, v.Kind == Bytes || l.byteEscapes && v.Kind == String)
		v.Literal = v.Literal && known
	}
	if v.Kind == Char {
		r, _ := utf8.DecodeRuneInString(v.Text)
		v.Number = float64(r)
	}
}

// unescape decodes the escapes that all the languages agree on. Any other stays
// as it is written, and known is then false. With asBytes, \xe9 is one byte.
func unescape(body string, asBytes bool) (text string, known bool) {
	out := make([]byte, 0, len(body))
	known = true
	for {
		plain, _, found := strings.Cut(body, `\`)
		out, body = append(out, plain...), body[len(plain):]
		if !found {
			return string(out), known
		}
		r, isRune, rest, ok := readEscape(body)
		switch {
		case !ok:
			out, rest, known = append(out, body[:min(2, len(body))]...), body[min(2, len(body)):], false
		case asBytes && !isRune:
			out = append(out, byte(r))
		default:
			out = utf8.AppendRune(out, r)
		}
		body = rest
	}
}

// readEscape reads the escape that starts text. isRune is false for one that may stand for a byte.
func readEscape(text string) (r rune, isRune bool, rest string, ok bool) {
	switch {
	case len(text) < 2 || text[1] == 'a': // in JavaScript \a is a
		return 0, false, "", false
	case strings.IndexByte("'\"`", text[1]) >= 0:
		return rune(text[1]), false, text[2:], true
	case text[1] == '0' && (len(text) == 2 || !isDigit(text[2])):
		return 0, false, text[2:], true
	case strings.HasPrefix(text, `\u{`):
		digits, _, closed := strings.Cut(text[3:min(len(text), 10)], "}")
		n, err := strconv.ParseUint(digits, 16, 21)
		if err != nil || !closed {
			return 0, false, "", false
		}
		return rune(n), true, text[4+len(digits):], utf8.ValidRune(rune(n))
	case len(text) >= 12 && text[1] == 'u' && text[6:8] == `\u`:
		high, _ := strconv.ParseUint(text[2:6], 16, 16)
		low, _ := strconv.ParseUint(text[8:12], 16, 16)
		if r := utf16.DecodeRune(rune(high), rune(low)); r != utf8.RuneError {
			return r, true, text[12:], true
		}
	}
	r, isRune, rest, err := strconv.UnquoteChar(text, '"')
	return r, isRune, rest, err == nil
}
