package lang

import (
	"regexp"
	"slices"
	"strings"
)

func python() *Language {
	constructors := map[string]constructor{
		"set": {copies, Set}, "frozenset": {copies, Set}, "list": {copies, List}, "tuple": {copies, Tuple}, "dict": {copies, Map},
	}
	constructorsOf(constructors, constructor{role: approximates}, "approx", "pytest.approx", "np.array", "numpy.array")
	words := []string{"and", "or", "not", "in", "is", "if", "else", "for", "lambda", "yield"}
	return &Language{
		Name: Python, Title: "Python", Extensions: []string{".py", ".pyi"}, LineComment: "#",
		Doc:    DocStyle{Inside: true, Open: `"""`, Close: `"""`, Escape: escapeDocstring},
		Raises: "raises", True: "True", False: "False", Null: "None",
		lexicon: lexicon{quotes: `"'`, tripleQuotes: `"'`, stringPrefixes: "rRbBuUfFtT", indented: true},
		grammar: grammar{
			operatorWords: words, loose: words, equalities: []string{"==", "is", "->", "=>"},
			transparent: []string{"await"}, binders: map[string]string{"lambda": ":", "for": "in"},
			constructors: constructors, braces: Set,
			keywordArguments: true, boolsAreNumbers: true, prefersSingleQuotes: true,
		},
		control: hexEscape, assertion: pythonAssertion(),
		signature: pythonSignature, sampleSignature: "def add(a: int, b: int) -> int:",
		parameterType: (*Language).pythonType, resultType: (*Language).pythonType, untyped: true,
		infinity: "float('inf')", nan: "float('nan')", AnyError: "Exception",
	}
}

func escapeDocstring(text string) string {
	quotes := 0
	return rewrite(text, func(_ int, r rune) string {
		if r == '"' {
			quotes++
			if quotes%3 == 0 {
				return `\"`
			}
			return ""
		}
		quotes = 0
		switch {
		case r == '\\':
			return `\\`
		case hidden(r):
			return hexEscape(r)
		}
		return ""
	})
}

// pythonSignature reads the last def of text.
func pythonSignature(l *Language, text string) (Signature, bool) {
	code, def := l.Lex(text), -1
	for i, t := range code.Outer() {
		if t.Text == "def" {
			def = i
		}
	}
	if def < 0 {
		text, def = "def "+text, 0
		code = l.Lex(text)
	}
	start := strings.LastIndexByte(text[:code.At(def).At], '\n') + 1
	name := code.At(def + 1)
	items, rest, ok := code.From(def + 2).parameterList()
	result, body, hasColon := rest.Cut(":")
	returns := result.Len() == 0 || result.At(0).Text == "->" && result.Len() > 1 && len(result.Statements()) == 1
	if !ok || name.Kind != TokenWord || !returns || body.Len() > 0 || !code.From(def).Balanced() {
		return Signature{}, false
	}
	sig := Signature{Preamble: text[:start], Declaration: text[start:]}
	if end := code.At(-1).End(); !hasColon {
		sig.Declaration = text[start:end] + ":" + text[end:]
	}
	sig.Function = Function{Name: name.Text, Result: result.From(1).String()}
	sig.Parameters, ok = pythonParameters(items)
	return sig, ok
}

func pythonParameters(items []Code) (parameters []Parameter, ok bool) {
	keywordOnly := false
	for i, item := range items {
		p, marks := colonParameter(item)
		switch {
		case strings.Trim(marks, "*") != "":
			return nil, false
		case p.Name == "/":
			for k := range parameters {
				parameters[k].PositionalOnly = true
			}
		case p.Name == "*" || i == 0 && (p.Name == "self" || p.Name == "cls"):
		default:
			p.Variadic, p.KeywordOnly = marks != "", keywordOnly || marks == "**"
			parameters = append(parameters, p)
		}
		keywordOnly = keywordOnly || item.At(0).Text == "*"
	}
	return parameters, true
}

// pythonAssertion reads the assertions of unittest, nose and pytest.
func pythonAssertion() func(Code, string) (Claim, bool) {
	forms := map[string]form{
		"assertIs": "$1 is $2", "assertIsNot": "$1 is not $2", "assertIn": "$1 in $2", "assertNotIn": "$1 not in $2",
		"assertLess": "$1 < $2", "assertLessEqual": "$1 <= $2", "assertGreater": "$1 > $2", "assertGreaterEqual": "$1 >= $2",
		"assertFalse": "not $1", "assertIsNone": "$1 is None", "assertIsNotNone": "$1 is not None",
		"assertIsInstance": "isinstance($1, $2)", "assertNotIsInstance": "not isinstance($1, $2)",
		"assertSequenceEqual": "list($1) == list($2)", "assertNotEqual": "$1 != $2", "assertTrue": "$1",
	}
	formsOf(forms, "$1 == $2", "assertEqual", "assertEquals", "assertListEqual", "assertTupleEqual", "assertDictEqual",
		"assertSetEqual", "assertMultiLineEqual", "assert_equals", "eq_")
	return func(statement Code, function string) (Claim, bool) {
		if statement.At(0).Text == "with" {
			manager, body, _ := statement.From(1).Cut(":")
			if _, name, _ := manager.plainCall(); name == "nullcontext" || name == "does_not_raise" {
				condition, ok := body.Asserted()
				return condition.Claim(function), ok
			}
			claim, rest, ok := pythonRaises(manager)
			if condition, asserts := body.Asserted(); asserts {
				// A table may give one assertion both the rows that pass and those that raise.
				equation := condition.Claim(function)
				if equation.Output != "" && statement.lang.ParseValue(equation.Output).Literal {
					body = statement.lang.Lex(equation.Input)
				}
			}
			claim.Input = body.String()
			return claim, ok && len(rest) == 0 && len(body.Statements()) == 1 && body.Value().Kind <= Call &&
				body.Index("=", ":", "assert", "del", "raise") < 0
		}
		if claim, rest, ok := pythonRaises(statement); ok && len(rest) > 0 {
			body, isThunk := rest[0].thunk()
			claim.Input = body.String()
			if !isThunk {
				claim.Input = rest[0].String() + "(" + statement.between(rest[1:]) + ")"
			}
			return claim, isThunk || rest[0].At(0).Text != "lambda"
		}
		_, name, operands := statement.plainCall()
		if name == "assertAlmostEqual" {
			return pythonAlmostEqual(operands, function)
		}
		if len(operands) > forms[name].arity()+1 {
			return Claim{}, false
		}
		return forms[name].claim(operands, function)
	}
}

// between returns the source from the first of some items of the code to the last.
func (c Code) between(items []Code) string {
	if len(items) == 0 {
		return ""
	}
	return c.src[items[0].At(0).At:max(items[len(items)-1].At(-1).End(), int(items[0].At(0).At))]
}

// pythonRaises reads pytest.raises(E, …) or self.assertRaises(E, …). rest holds
// the function to call and its arguments, and is empty for a context manager.
func pythonRaises(call Code) (claim Claim, rest []Code, ok bool) {
	_, name, arguments := call.plainCall()
	withPattern := name == "assertRaisesRegex" || name == "assertRaisesRegexp"
	known := withPattern || slices.Contains([]string{"raises", "assertRaises", "assert_raises"}, name)
	if !known || len(arguments) == 0 || withPattern && len(arguments) == 1 || arguments[0].At(1).Text == "=" {
		return Claim{}, nil, false
	}
	claim.Raises, rest = arguments[0].String(), arguments[1:]
	switch {
	case withPattern:
		claim.Message, rest = rest[0].String(), rest[1:]
	case len(rest) == 1 && rest[0].At(0).Text == "match" && rest[0].At(1).Text == "=":
		claim.Message, rest = rest[0].From(2).String(), nil
	}
	if claim.Message == "None" {
		claim.Message = ""
	}
	// What raises an AssertionError is usually an assertion around the call, not the call.
	return claim, rest, claim.Raises != "AssertionError" && (len(rest) == 0 || rest[0].At(1).Text != "=")
}

var pythonInfinity = regexp.MustCompile(`(?i)^-?(\w+\.inf|\w+\(.[-+]?inf(inity)?.\))$`)

// pythonAlmostEqual reads assertAlmostEqual(first, second, places=7, msg=None, delta=None).
func pythonAlmostEqual(arguments []Code, function string) (Claim, bool) {
	if len(arguments) < 2 {
		return Claim{}, false
	}
	// Equal values pass before any are subtracted, which these cannot be.
	for _, operand := range arguments[:2] {
		v := operand.Value()
		if v.Kind > Call && !v.IsNumber() || pythonInfinity.MatchString(operand.String()) {
			return form("$1 == $2").claim(arguments[:2], function)
		}
	}
	positions := []string{"places", "msg", "delta"}
	f, tolerance := form("round($1 - $2, $3) == 0"), arguments[0].lang.Lex("7")
	for i, argument := range arguments[2:min(len(arguments), 2+len(positions))] {
		name := positions[i]
		if argument.At(1).Text == "=" {
			name, argument = argument.At(0).Text, argument.From(2)
		}
		if name == "delta" && argument.String() != "None" {
			claim, ok := form("abs($1 - $2) <= $3").claim([]Code{arguments[0], arguments[1], argument}, function)
			return claim, ok && !strings.HasPrefix(strings.TrimLeft(argument.String(), "("), "-")
		}
		if name == "places" && argument.String() != "None" {
			tolerance = argument
		}
	}
	return f.claim([]Code{arguments[0], arguments[1], tolerance}, function)
}
