package retry

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxCompared bounds the text that is looked at to tell kinds apart, in bytes.
const maxCompared = 2000

var (
	// errorText is how Match, and callers who have no report, say that the attempt ended in an error.
	errorText = regexp.MustCompile(`^(?:rais(?:ed|es) |thr(?:ew|ows) |panic|[\w.]*(?:Error|Exception)(?::|$))`)
	// particulars are the parts of a message that vary with the input.
	particulars = regexp.MustCompile(`'[^']*'|"[^"]*"|\d+`)
)

// kindOf names how a case failed. Cases that one fault breaks mostly get the
// same name. The names are for grouping, and are never shown.
func kindOf(c Case) string {
	gave := head(c.Gave)
	switch {
	case gave == "":
		return fmt.Sprint("unknown ", c.ExpectsError)
	case errorText.MatchString(gave):
		return "error " + particulars.ReplaceAllString(gave, "_")
	case c.ExpectsError:
		return "no error " + c.Expected
	case c.Expected == "" || strings.HasPrefix(gave, failedPrefix):
		return "message " + particulars.ReplaceAllString(gave, "_")
	}
	expectedType, gaveType := typeOf(c.Expected), typeOf(c.Gave)
	switch {
	case expectedType != gaveType:
		return expectedType + " as " + gaveType
	case gaveType == "number":
		return numberKind(c.Expected, gave)
	default:
		return textKind(differingParts(unquoted(c.Expected), unquoted(c.Gave)))
	}
}

func head(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxCompared)], "") }

// typeOf classes a printed value. Each constant, and emptiness, is a class of its own.
func typeOf(value string) string {
	_, notNumber := strconv.ParseFloat(value, 64)
	switch lower := strings.ToLower(value); {
	case notNumber == nil:
		return "number"
	case slices.Contains([]string{"true", "false", "none", "null", "nil", "undefined", "[]", "{}", "()"}, lower):
		return lower
	case unquoted(value) == "":
		return "empty"
	case unquoted(value) != value:
		return "string"
	default:
		return "other"
	}
}

func unquoted(value string) string {
	if len(value) >= 2 && (value[0] == '\'' || value[0] == '"') && value[len(value)-1] == value[0] {
		return value[1 : len(value)-1]
	}
	return value
}

func numberKind(expectedText, gaveText string) string {
	expected, _ := strconv.ParseFloat(expectedText, 64)
	gave, _ := strconv.ParseFloat(gaveText, 64)
	excess := gave - expected
	switch {
	case excess == 0:
		return "number type"
	case gave == -expected:
		return "sign"
	case math.Abs(excess) < 1:
		return "rounding"
	case math.Abs(excess) == 1:
		return fmt.Sprint("off by ", excess)
	case gave == 0 || expected == 0:
		return fmt.Sprint("zero ", gave == 0)
	default:
		return fmt.Sprint("too high ", excess > 0)
	}
}

// commonEnds returns how many bytes two texts share at their starts and then at
// their ends, in whole characters.
func commonEnds(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start > 0 && start < len(a) && !utf8.RuneStart(a[start]) {
		start--
	}
	for end < shorter-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && !utf8.RuneStart(a[len(a)-end]) {
		end--
	}
	return start, end
}

// differingParts cuts off what two texts share at either end, less a little context.
func differingParts(expected, gave string) (string, string) {
	const context = 24
	start, end := commonEnds(expected, gave)
	start, end = max(0, start-context), max(0, end-context)
	return head(expected[start : len(expected)-end]), head(gave[start : len(gave)-end])
}

func textKind(expected, gave string) string {
	if strings.EqualFold(expected, gave) {
		return "letter case"
	}
	missing, extra := edits(expected, gave)
	if len(missing)+len(extra) == 0 {
		return "order"
	}
	if only(expected, isAlphanumeric) == only(gave, isAlphanumeric) {
		return "punctuation -" + marks(missing) + " +" + marks(extra)
	}
	if len(missing) == 1 && len(extra) == 1 && isWord(missing[0]) && isWord(extra[0]) {
		start, end := commonEnds(missing[0], extra[0])
		lost, added := missing[0][start:len(missing[0])-end], extra[0][start:len(extra[0])-end]
		if lost == "" || added == "" {
			return "affix -" + lost + " +" + added
		}
	}
	return "-" + shape(missing) + " +" + shape(extra)
}

// maxTokens is enough of a text to tell how it starts to differ.
const maxTokens = 128

// tokensOf cuts the start of a text into words, numbers, escapes and other characters.
func tokensOf(text string) (tokens []string) {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
	for text != "" && len(tokens) < maxTokens {
		first, size := utf8.DecodeRuneInString(text)
		rest := text[size:]
		switch {
		case isLetter(first):
			rest = strings.TrimLeftFunc(rest, isLetter)
		case unicode.IsDigit(first):
			rest = strings.TrimLeftFunc(rest, unicode.IsDigit)
		case first == '\\' && rest != "" && strings.ContainsAny(rest[:1], `nrt\`):
			rest = rest[1:]
		}
		tokens, text = append(tokens, text[:len(text)-len(rest)]), rest
	}
	return tokens
}

// edits returns the tokens that the attempt left out and those that it added.
func edits(expected, gave string) (missing, extra []string) {
	a, b := tokensOf(expected), tokensOf(gave)
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return without(a, b), without(b, a)
}

// without removes from tokens one copy of each of others.
func without(tokens, others []string) (rest []string) {
	counts := map[string]int{}
	for _, other := range others {
		counts[other]++
	}
	for _, t := range tokens {
		counts[t]--
		if counts[t] < 0 {
			rest = append(rest, t)
		}
	}
	return rest
}

// shape describes an edit by how it starts.
func shape(tokens []string) string {
	if len(tokens) == 0 {
		return ""
	}
	return classOf(tokens[0])
}

// classOf keeps punctuation as it is, and stands for all words and all numbers.
func classOf(token string) string {
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case unicode.IsDigit(first):
		return "0"
	case !unicode.IsLetter(first):
		return token
	case first > unicode.MaxASCII || len(token) != utf8.RuneCountInString(token):
		return "é"
	default:
		return "a"
	}
}

// marks returns the distinct punctuation among tokens.
func marks(tokens []string) string {
	all := []rune(only(strings.Join(tokens, ""), func(r rune) bool { return !isAlphanumeric(r) }))
	slices.Sort(all)
	return string(slices.Compact(all))
}

func only(text string, keep func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, text)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isWord(token string) bool { return strings.ContainsFunc(token, unicode.IsLetter) }
