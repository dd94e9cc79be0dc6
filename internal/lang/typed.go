package lang

import "github.com/go-json-experiment/json/jsontext"

// JSON has no words for these numbers. A reader that meets NaN or Infinity puts
// these in their place, and a Type writes them as its language does.
const (
	JSONNaN      = "0e9999"
	JSONInfinity = "1e9999"
)

// Type is what a signature says of one value. Unlike a JSONWriter, it holds
// values to the annotations of Python and TypeScript too.
type Type struct {
	lang *Language
	typ  valueType
}

// ParameterType returns the type of an argument, or of each one that a variadic parameter takes.
func (l *Language) ParameterType(p Parameter) Type {
	t := l.parameterType(l, p.Type)
	if p.Variadic && l.oneNumberType && t.kind == list { // TypeScript gives the type of them all
		t = t.parts[0]
	}
	return Type{l, t}
}

// ResultType returns the type of what a function returns, less any error.
func (l *Language) ResultType(f Function) Type { return Type{l, l.resultType(l, f.Result)} }

// Untyped reports whether the language lets a call break its signature's types.
func (l *Language) Untyped() bool { return l.untyped }

// HasKeywordArguments reports whether the language has f(name=1).
func (l *Language) HasKeywordArguments() bool { return l.keywordArguments }

// Write returns a JSON value as a literal of the type, or an error if it is not of that type.
func (t Type) Write(value []byte) (string, error) { return t.lang.writeJSON(value, &t.typ, 0) }

// Takes reports whether some JSON values of a kind are of the type.
func (t Type) Takes(kind jsontext.Kind) bool { return t.typ.accepts(kind) }

// OnlyText reports whether every value of the type, but for null, is written from a string.
func (t Type) OnlyText() bool {
	return t.Takes('"') && !t.Takes('0') && !t.Takes('t') && !t.Takes('[') && !t.Takes('{')
}

// Collected returns a call as it must be written to equal a literal of the
// type: an iterator is read into a list, and a promise is awaited.
func (t Type) Collected(call string) string { return t.typ.collect[0] + call + t.typ.collect[1] }

func (t *valueType) accepts(kind jsontext.Kind) bool {
	switch {
	case kind == 'n' && t.nullable:
		return true
	case t.kind == wrapper || t.kind == union:
		return len(t.alternatives(kind)) > 0
	case kind == '[':
		return t.kind == dynamic || t.kind == list || t.kind == tuple
	case kind == '{':
		return t.kind == dynamic || t.kind == dictionary
	case kind == '"':
		return t.takes(str) || t.kind == character
	case kind == '0':
		return t.takes(integer) || t.kind == float
	default:
		return kind != 'n' && t.takes(boolean)
	}
}

// alternatives returns the parts of a union that take a kind of JSON value.
func (t *valueType) alternatives(kind jsontext.Kind) (found []*valueType) {
	for i := range t.parts {
		if t.parts[i].accepts(kind) {
			found = append(found, &t.parts[i])
		}
	}
	return found
}
