package lang

import (
	"slices"
	"strings"
)

func golang() *Language {
	constructors := map[string]constructor{"[]byte": {role: approximates}, "[]rune": {role: approximates}}
	constructorsOf(constructors, constructor{role: converts},
		"int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "byte", "rune", "float32", "float64")
	return &Language{
		Name: Go, Title: "Go", Extensions: []string{".go"}, LineComment: "//",
		Doc:    DocStyle{Margin: "// ", Escape: escapeHidden(hexEscape)},
		Raises: "fails with", True: "true", False: "false", Null: "nil", ErrorsAreValues: true,
		lexicon: lexicon{quotes: "\"'`", rawQuote: '`', characters: true, byteEscapes: true, blockComments: true},
		grammar: grammar{equalities: []string{"=="}, transparent: []string{"&"}, constructors: constructors, braces: List},
		control: hexEscape, assertion: goAssertion,
		signature: braced(goHead), sampleSignature: "func Add(a, b int) int",
		parameterType: func(l *Language, src string) valueType { return l.goType(src, false) },
		resultType:    (*Language).goResult,
		infinity:      "math.Inf(1)", nan: "math.NaN()", AnyError: "error",
	}
}

func goHead(head Code) (Function, bool) {
	_, head, isFunction := head.Cut("func")
	if head.At(0).Text == "(" {
		_, head, _ = head.Group(0) // the receiver
	}
	items, result, ok := head.From(1).parameterList()
	for i, t := range result.Outer() {
		isBody := t.Text == "{" && (i == 0 || result.At(i-1).Text != "interface" && result.At(i-1).Text != "struct")
		ok = ok && !isBody && t.Text != ":" && t.Text != "->"
	}
	f := Function{Name: head.At(0).Text, Parameters: goParameters(items), Result: result.String()}
	return f, ok && isFunction && head.At(0).Kind == TokenWord
}

// goParameters reads a list such as "a, b int, c ...string", or one of bare types.
func goParameters(items []Code) []Parameter {
	parameters := make([]Parameter, len(items))
	var shared Code
	for i, item := range slices.Backward(items) {
		first := item.At(0)
		isKeyword := slices.Contains([]string{"chan", "func", "map", "struct", "interface"}, first.Text)
		if first.Kind == TokenWord && !isKeyword && int(item.At(1).At) > first.End() {
			shared = item.From(1)
		}
		typ := item
		if shared.Len() > 0 {
			parameters[i].Name, typ = first.Text, shared
		}
		if typ.At(0).Text == "..." {
			parameters[i].Variadic, typ = true, typ.From(1)
		}
		parameters[i].Type = typ.String()
	}
	return parameters
}

// TestifyForm returns the condition that one of testify's assertions makes of its
// operands, $1 and $2, and how many it takes. The condition is empty if it is not known.
func TestifyForm(name string) (condition string, arity int) {
	f := testifyForm(strings.TrimSuffix(name, "f"))
	return string(f), f.arity()
}

func testifyForm(name string) form {
	switch name {
	case "Equal", "Exactly", "EqualValues":
		return "$2 == $1"
	case "NotEqual":
		return "$2 != $1"
	case "True":
		return "$1"
	case "False":
		return "$1 == false"
	case "Nil", "NoError":
		return "$1 == nil"
	case "NotNil", "Error":
		return "$1 != nil"
	case "EqualError":
		return "$1.Error() == $2"
	case "ErrorContains":
		return "strings.Contains($1.Error(), $2)"
	case "ErrorIs":
		return "errors.Is($1, $2)"
	case "Len":
		return "len($1) == $2"
	case "Greater":
		return "$1 > $2"
	case "GreaterOrEqual":
		return "$1 >= $2"
	case "Less":
		return "$1 < $2"
	case "LessOrEqual":
		return "$1 <= $2"
	}
	return ""
}

// goAssertion reads testify.
func goAssertion(statement Code, function string) (Claim, bool) {
	owner, name, operands := statement.plainCall()
	if owner != "assert" && owner != "require" {
		return Claim{}, false
	}
	condition, arity := TestifyForm(name)
	// An object from assert.New(t) has the same methods, without the first argument.
	if len(operands) > 0 && slices.Contains([]string{"t", "b", "tb", "s.T()", "suite.T()"}, operands[0].String()) {
		operands = operands[1:]
	} else if len(operands) != arity {
		return Claim{}, false
	}
	if name == "Panics" && len(operands) > 0 {
		body, ok := operands[0].thunk()
		return Claim{Input: body.String(), Raises: "panic"}, ok
	}
	return form(condition).claim(operands, function)
}
