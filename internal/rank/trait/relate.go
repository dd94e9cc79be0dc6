package trait

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// measure is a number's value, and the length of anything else.
func measure(v *value) float64 {
	if v.numeric() || v.kind == boolean {
		return v.number
	}
	return float64(size(v))
}

func equal(a, b *value) bool {
	switch {
	case a.numeric() && b.numeric():
		return a.number == b.number
	case a.kind != b.kind:
		return false
	case a.kind == list || a.kind == mapping:
		return slices.EqualFunc(a.items, b.items, func(a, b value) bool { return equal(&a, &b) })
	}
	return a.text == b.text
}

// relate records how two of a case's values stand to each other.
func (x *Index) relate(s, other subject, a, b *value) {
	if a.kind < integer || b.kind < integer {
		return
	}
	lengths := 0
	if !a.numeric() {
		lengths += subjectLength
	}
	if !b.numeric() {
		lengths += otherLength
	}
	holds := func(f family, answer int) {
		x.both(Trait{subject: s, other: other, family: f, detail: int32(answer + lengths)})
	}
	switch d := measure(a) - measure(b); {
	case equal(a, b):
		x.both(Trait{subject: s, other: other, family: comparison, detail: 5})
	case math.Abs(d) == 1:
		holds(comparison, 2+int(d))
	default:
		holds(comparison, 2+2*cmp.Compare(d, 0))
	}
	if m, n := measure(a), measure(b); a.kind != float && b.kind != float && math.Abs(m) > 1 && math.Abs(n) > 1 && m != n {
		switch {
		case math.Mod(m, n) == 0:
			holds(divisibility, 0)
		case math.Mod(n, m) == 0:
			holds(divisibility, 1)
		default:
			holds(divisibility, 2)
		}
	}
	x.member(s, other, a, b)
	x.member(other, s, b, a)
}

// member records where one value lies in another that could hold it.
func (x *Index) member(s, other subject, part, whole *value) {
	var count, first, places int
	switch {
	case whole.kind == text && part.kind == text && part.text != "" && len(part.text) < len(whole.text):
		count, first = strings.Count(whole.text, part.text), strings.Index(whole.text, part.text)
		places = len(whole.text) - len(part.text) + 1
	case len(whole.items) > 0 && (whole.items[0].kind == part.kind || whole.items[0].numeric() && part.numeric()):
		places = len(whole.items)
		for i := range slices.Backward(whole.items) {
			if equal(part, &whole.items[i]) {
				count, first = count+1, i
			}
		}
	default:
		return
	}
	answer := 0
	if count > 1 {
		answer = 4
	} else if count == 1 {
		answer = 1 + place(first, places)
	}
	x.both(Trait{subject: s, other: other, family: membership, detail: int32(answer)})
}
