package trait

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"exemplar/internal/lang"
)

// A relation's detail is its answer, plus these where it takes a length.
const (
	subjectLength = 8
	otherLength   = 16
)

// same is the answer of a comparison between equal values. The lower ones go from below to above.
const same = 5

// measure is a number's value, and the length of a string or a collection.
func measure(v *lang.Value) float64 {
	if hasSize(v) {
		return float64(size(v))
	}
	return v.Number
}

func equal(a, b *lang.Value) bool {
	switch {
	case a.IsNumber() && b.IsNumber():
		return a.Number == b.Number && (a.Text == b.Text || a.Kind != b.Kind)
	case a.Kind != b.Kind:
		return false
	case a.IsCollection():
		return equalItems(a.Items, b.Items)
	case a.IsText():
		return a.Text == b.Text
	}
	return a.Source == b.Source
}

func equalItems(a, b []lang.Value) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !equal(&a[i], &b[i]) {
			return false
		}
	}
	return true
}

// relate records how two of a case's values stand to each other.
func (x *Index) relate(s, other subject, a, b *lang.Value) {
	if !a.IsNumber() && !hasSize(a) || !b.IsNumber() && !hasSize(b) {
		return
	}
	lengths := subjectLength*count(hasSize(a)) + otherLength*count(hasSize(b))
	holds := func(f family, answer int) {
		x.both(key{subject: s, other: other, family: f, detail: int32(answer + lengths)}, "")
	}
	m, n := measure(a), measure(b)
	switch {
	case equal(a, b):
		holds(comparison, same-lengths)
	case math.Abs(m-n) == 1:
		holds(comparison, 2+int(m-n))
	default:
		holds(comparison, 2+2*cmp.Compare(m, n))
	}
	isWhole := func(v *lang.Value, size float64) bool {
		return v.Kind != lang.Float && math.Abs(size) > 1 && math.Abs(size) < 1<<53
	}
	if isWhole(a, m) && isWhole(b, n) && m != n && lengths != subjectLength+otherLength {
		holds(divisibility, count(int64(m)%int64(n) == 0)+2*count(int64(n)%int64(m) == 0))
	}
	x.member(s, other, a, b)
	x.member(other, s, b, a)
}

// member records where one value lies in another that could hold it.
func (x *Index) member(s, other subject, part, whole *lang.Value) {
	var found, first, room int
	switch {
	case whole.IsText() && part.IsText() && part.Text != "" && len(part.Text) < len(whole.Text):
		found, first = strings.Count(whole.Text, part.Text), strings.Index(whole.Text, part.Text)
		room = len(whole.Text) - len(part.Text) + 1
	case len(whole.Items) > 0 && (whole.Items[0].Kind == part.Kind || whole.Items[0].IsNumber() && part.IsNumber()):
		room = len(whole.Items)
		for i := range slices.Backward(whole.Items) {
			if equal(part, &whole.Items[i]) {
				found, first = found+1, i
			}
		}
	default:
		return
	}
	answer := 0
	if found > 1 {
		answer = 1 + places
	} else if found == 1 {
		answer = 1 + place(first, room)
	}
	x.both(key{subject: s, other: other, family: membership, detail: int32(answer)}, "")
}
