package trait

import (
	"math"

	"exemplar/internal/lang"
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

func valueOf(v *lang.Value) value {
	out := value{number: v.Number, text: v.Source}
	switch {
	case v.Kind == lang.Null:
		out.kind = null
	case v.Kind == lang.Bool:
		out.kind = boolean
	case v.Kind == lang.Int && !math.IsInf(v.Number, 0):
		out.kind = integer
	case v.Kind == lang.Float:
		out.kind = float
	case v.IsText():
		out.kind, out.text = text, v.Text
	case v.IsCollection(), v.Kind == lang.Call:
		out.kind, out.items = list, make([]value, len(v.Items))
		if v.Kind == lang.Map {
			out.kind = mapping
		}
		for i := range v.Items {
			out.items[i] = valueOf(&v.Items[i])
		}
	}
	return out
}
