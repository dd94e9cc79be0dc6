package trait

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"exemplar/internal/lang"
)

// describe records the traits of one value and, two levels down, of its items.
func (x *Index) describe(s subject, v *lang.Value) {
	x.has(s, ofKind, int(v.Kind))
	if v.Wrapper != "" {
		x.noteText(s, callee, v.Wrapper)
	}
	items := v.Items[:min(len(v.Items), maxItems)]
	switch {
	case v.IsNumber():
		x.number(s, v)
	case v.IsText():
		x.length(s, size(v))
		x.text(s, v.Text)
		x.current.hasText = x.current.hasText || s%within != result
	case v.Kind == lang.Map:
		x.length(s, size(v))
		x.entries(s, items)
	case v.IsCollection():
		x.length(s, size(v))
		if len(items) > 1 {
			x.sequence(s, items)
		}
	case v.Kind == lang.Call:
		x.noteText(s, callee, v.Text)
	case len(items) == 0 && v.Kind != lang.Null && (v.Kind != lang.Bool || s >= within):
		x.noteText(s, codeWord, v.Source)
	}
	for i := 0; i < len(items) && s < 2*within; i++ {
		x.describe(s+within, &items[i])
	}
}

// entries records a mapping's keys and, since a later argument that is a mapping
// usually holds options, their values there.
func (x *Index) entries(s subject, items []lang.Value) {
	for i := 0; i+1 < len(items); i += 2 {
		x.noteText(s, mapKey, items[i].Source)
		if s > 1 && s < receiver {
			x.noteText(s+within, optionValue, items[i].Source+": "+items[i+1].Source)
		}
	}
}

func (x *Index) number(s subject, v *lang.Value) {
	n := math.Abs(v.Number)
	x.has(s, sign, signOf(v.Number))
	if n > 0 {
		x.has(s, magnitude, magnitudeOf(n))
	}
	for _, b := range x.boundaries {
		if d := v.Number - b; d == 0 || d == 1 || d == -1 {
			x.has(s, boundary, int(b)<<2+int(d)+1)
		}
	}
	if v.Kind == lang.Float {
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
	if v.Number >= -2 && v.Number <= 10 {
		x.has(s, smallNumber, int(v.Number))
	}
	if whole >= 10 || s < within && whole > 2 {
		root := int(math.Sqrt(n))
		prime := root <= 100 && !divisible(whole, root)
		for class, holds := range [...]bool{prime, root*root == whole, bits.OnesCount(uint(whole)) == 1, whole%10 == 0, whole%100 == 0} {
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

func signOf(n float64) int { return cmp.Compare(n, 0) + 1 }

// magnitudeOf counts a positive number's digits before the point: one by one up
// to seven, and in threes beyond. Below one it is minus the zeros after the point.
func magnitudeOf(n float64) int {
	const mostDigits = 400
	for digits, limit := 1, 10.0; n >= 1 && digits <= 7; digits, limit = digits+1, 10*limit {
		if n < limit {
			return digits
		}
	}
	digits := int(min(math.Floor(math.Log10(n)), mostDigits)) + 1
	if digits > 7 {
		return digits - (digits-7)%3
	}
	return max(digits, -4)
}

func hasSize(v *lang.Value) bool { return v.IsText() || v.IsCollection() }

// size is the length of a string or a collection.
func size(v *lang.Value) int {
	switch {
	case v.Kind == lang.Map:
		return len(v.Items) / 2
	case v.IsCollection():
		return len(v.Items)
	}
	return utf8.RuneCountInString(v.Text)
}

func (x *Index) length(s subject, n int) {
	const long = 32
	class := [...]int{0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6}[min(n, 10)]
	if n >= long {
		class++
	}
	x.has(s, length, class)
	if n > 0 {
		x.has(s, lengthParity, n%2)
	}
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
func (x *Index) sequence(s subject, items []lang.Value) {
	const mixedTypes = 5
	if len(items) < maxItems { // else these may not be all
		x.repeats(s, len(items), func(i, k int) bool { return equal(&items[i], &items[k]) })
	}
	var rises, falls bool
	var least, greatest int
	var sum float64
	var sizes [maxItems]float64
	for i := range items {
		sizes[i] = measure(&items[i])
		sum += items[i].Number
		if i > 0 {
			step := cmp.Compare(sizes[i], sizes[i-1])
			if step == 0 && items[i].IsText() {
				step = strings.Compare(items[i].Text, items[i-1].Text)
			}
			rises, falls = rises || step > 0, falls || step < 0
		}
		if sizes[i] < sizes[least] {
			least = i
		}
		if sizes[i] > sizes[greatest] {
			greatest = i
		}
		if items[i].Kind != items[0].Kind && items[i].Literal && items[0].Literal {
			x.has(s, pattern, mixedTypes)
		}
	}
	if rises || falls {
		x.has(s, order, count(rises)+2*count(falls))
	}
	if least != greatest {
		x.has(s, extreme, place(least, len(items)))
		x.has(s, extreme, places+place(greatest, len(items)))
	}
	x.has(s, endItem, itemClass(sizes[0]))
	x.has(s, endItem, -1-itemClass(sizes[len(items)-1]))
	if items[0].IsNumber() {
		x.has(s, total, signOf(sum))
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// places is the number of answers that place gives.
const places = 3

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

// itemClass tells negative, zero, even and odd apart.
func itemClass(n float64) int {
	if n > 0 {
		return 2 + int(min(n, 1<<53))%2
	}
	return signOf(n)
}
