package trait

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// describe records the traits of one value and, two levels down, of its items.
func (x *Index) describe(s subject, v *value) {
	x.has(s, ofKind, int(v.kind))
	switch v.kind {
	case opaque:
		x.wording(s, v.text)
	case boolean:
		if s != result {
			x.has(s, ofOutcome, int(isFalse)-int(v.number))
		}
	case integer, float:
		x.number(s, v)
	case text:
		x.size(s, size(v))
		x.text(s, v.text)
	case list, mapping:
		x.size(s, size(v))
		items := v.items[:min(len(v.items), maxItems)]
		if v.kind == list && len(items) > 1 {
			x.sequence(s, items)
		}
		for i := 0; i < len(items) && s < 2*within; i++ {
			x.describe(s+within, &items[i])
		}
	}
}

func (x *Index) number(s subject, v *value) {
	n := math.Abs(v.number)
	x.has(s, sign, signOf(v.number))
	if n > 0 {
		x.has(s, magnitude, magnitudeOf(n))
	}
	x.near(s, v.number)
	if v.kind == float {
		if part := n - math.Floor(n); part > 0 {
			x.has(s, fraction, 2+cmp.Compare(part, 0.5))
			return
		}
		x.has(s, fraction, 0)
	}
	if n >= 1<<53 {
		return
	}
	whole := int(n)
	x.has(s, parity, whole%2)
	if v.number >= -2 && v.number <= 10 {
		x.has(s, smallNumber, int(v.number))
	}
	if whole >= 10 || s < within && whole > 2 {
		root := int(math.Sqrt(n))
		prime := root <= 100 && !divisible(whole, root)
		for class, holds := range [...]bool{prime, root*root == whole, bits.OnesCount(uint(whole)) == 1, root <= 100 && !prime && whole%2 == 1} {
			if holds {
				x.has(s, numberClass, class)
			}
		}
	}
}

func divisible(n, upTo int) bool {
	for d := 2; d <= upTo; d++ {
		if n%d == 0 {
			return true
		}
	}
	return false
}

// near records that a number or a length is within one of a boundary.
func (x *Index) near(s subject, n float64) {
	for _, b := range x.boundaries {
		if d := n - float64(b); d == 0 || d == 1 || d == -1 {
			x.has(s, boundary, int(n))
		}
	}
}

func signOf(n float64) int { return cmp.Compare(n, 0) + 1 }

// magnitudeOf counts a positive number's digits before the point, up to 7.
func magnitudeOf(n float64) int {
	digits := 0
	for limit := 1.0; n >= limit && digits < 7; limit *= 10 {
		digits++
	}
	return digits
}

// size is the length of a string, a list or a mapping.
func size(v *value) int {
	switch v.kind {
	case list:
		return len(v.items)
	case mapping:
		return len(v.items) / 2
	}
	return utf8.RuneCountInString(v.text)
}

func (x *Index) size(s subject, n int) {
	x.has(s, length, [...]int{0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6}[min(n, 10)])
	if n > 0 {
		x.has(s, lengthParity, n%2)
	}
	if n > 3 {
		x.near(s, float64(n))
	}
}

func (x *Index) text(s subject, content string) {
	runes := make([]rune, 0, 2*maxItems)
	for _, r := range content {
		if len(runes) == cap(runes) {
			break
		}
		runes = append(runes, r)
		x.has(s, characterClass, classOf(r))
	}
	if len(runes) == 0 {
		return
	}
	last, _ := utf8.DecodeLastRuneInString(content)
	x.has(s, firstCharacter, classOf(runes[0]))
	x.has(s, lastCharacter, classOf(last))
	if len(runes) > 1 {
		x.repeats(s, len(runes), func(i, k int) bool { return runes[i] == runes[k] })
	}
}

// classOf returns an index into characterClasses.
func classOf(r rune) int {
	consonant := 1
	switch r | 0x20 {
	case 'a', 'e', 'i', 'o', 'u':
		consonant = 0
	}
	switch {
	case r >= utf8.RuneSelf:
		return 8
	case unicode.IsLower(r):
		return consonant
	case unicode.IsUpper(r):
		return 2 + consonant
	case unicode.IsDigit(r):
		return 4
	case r == ' ':
		return 5
	case r == '\\' || r < ' ':
		return 6
	}
	return 7
}

// repeats records how n characters or items, at least two, resemble each other.
func (x *Index) repeats(s subject, n int, same func(i, k int) bool) {
	repeat, neighbours, constant, palindrome := false, false, true, true
	for i := 1; i < n; i++ {
		twin := same(i-1, i)
		neighbours, constant = neighbours || twin, constant && twin
		palindrome = palindrome && same(i, n-1-i)
		for k := 0; k < i && !repeat; k++ {
			repeat = same(k, i)
		}
	}
	for answer, holds := range [...]bool{!repeat, repeat, neighbours, constant, palindrome && !constant} {
		if holds {
			x.has(s, pattern, answer)
		}
	}
}

// sequence records the arrangement of two items or more.
func (x *Index) sequence(s subject, items []value) {
	x.repeats(s, len(items), func(i, k int) bool { return equal(&items[i], &items[k]) })
	var rises, falls bool
	var least, greatest int
	var sum float64
	for i := range items {
		here := measure(&items[i])
		sum += items[i].number
		if i > 0 {
			step := cmp.Compare(here, measure(&items[i-1]))
			if step == 0 && items[i].kind == text {
				step = strings.Compare(items[i].text, items[i-1].text)
			}
			rises, falls = rises || step > 0, falls || step < 0
		}
		if here < measure(&items[least]) {
			least = i
		}
		if here > measure(&items[greatest]) {
			greatest = i
		}
		if items[i].kind != items[0].kind {
			x.has(s, pattern, 5)
		}
	}
	switch {
	case rises && falls:
		x.has(s, order, 2)
	case falls:
		x.has(s, order, 1)
	case rises:
		x.has(s, order, 0)
	}
	if least != greatest {
		x.has(s, extreme, place(least, len(items)))
		x.has(s, extreme, 3+place(greatest, len(items)))
	}
	x.has(s, firstItem, itemClass(&items[0]))
	x.has(s, lastItem, itemClass(&items[len(items)-1]))
	if items[0].numeric() {
		x.has(s, total, signOf(sum))
	}
}

// place is 0 for the first of n, 2 for the last and 1 for any other.
func place(i, n int) int {
	switch i {
	case 0:
		return 0
	case n - 1:
		return 2
	}
	return 1
}

// itemClass returns an index into itemClasses.
func itemClass(v *value) int {
	if n := measure(v); n > 0 {
		return 2 + int(min(n, 1<<53))%2
	}
	return signOf(v.number)
}
