package lang

import (
	"regexp"
	"strings"
)

// form is what a framework's assertion claims of its operands, as a condition in
// which $1, $2 and $3 stand for them. "$1 == $2" has the actual value first.
type form string

// formsOf gives each of some names the same form.
func formsOf(all map[string]form, f form, names ...string) {
	for _, name := range names {
		all[name] = f
	}
}

// arity is how many operands the form takes.
func (f form) arity() int {
	n := 0
	for strings.Contains(string(f), "$"+string(rune('1'+n))) {
		n++
	}
	return n
}

var placeholder = regexp.MustCompile(`\$\d\.?`)

// claim fills in the form. Operands past its arity, such as a message, are ignored.
func (f form) claim(operands []Code, function string) (Claim, bool) {
	if f == "" || len(operands) < f.arity() {
		return Claim{}, false
	}
	for _, operand := range operands[:f.arity()] {
		spread := operand.At(0).Text == "*" && operand.lang.keywordArguments || operand.At(0).Text == "..."
		if operand.Len() == 0 || spread || operand.At(1).Text == "=" {
			return Claim{}, false
		}
	}
	switch f {
	case "$1":
		return operands[0].unwrapped().Claim(function), true
	case "$1 == $2":
		return equation(operands[0], operands[1], function), true
	case "$2 == $1":
		return equation(operands[1], operands[0], function), true
	}
	condition := placeholder.ReplaceAllStringFunc(string(f), func(mark string) string {
		operand := operands[mark[1]-'1']
		if operand.hasOperator() {
			return "(" + operand.String() + ")" + mark[2:]
		}
		return operand.String() + mark[2:]
	})
	return operands[0].lang.Lex(condition).Claim(function), true
}

// hasOperator reports whether the code could bind to what is written beside it.
func (c Code) hasOperator() bool {
	v := c.Value()
	return v.Kind == Expression && v.Text == "" && c.At(-1).Text != "]" || c.Operand() != c.String()
}

// link is one step of a chain such as expect(a).not.toBe(b).
type link struct {
	name string
	// arguments is nil where the step is no call.
	arguments []Code
}

// chain reads a statement that is only names, dots and calls, and is nil for any other.
func (c Code) chain() []link {
	var links []link
	for c.At(0).Kind == TokenWord {
		step := link{name: c.At(0).Text}
		c = c.From(1)
		if c.At(0).Text == "!" {
			step.name, c = step.name+"!", c.From(1)
		}
		if inside, after, ok := c.Group(0); ok && c.At(0).Text == "(" {
			step.arguments, c = append([]Code{}, inside.Items()...), after
		}
		links = append(links, step)
		if c.Len() == 0 {
			return links
		}
		if c.At(0).Text != "." && c.At(0).Text != "::" {
			break
		}
		c = c.From(1)
	}
	return nil
}

// plainCall reads a statement such as a.b.c(1, 2), and returns the name before
// the last, the last, and the arguments. name is empty for any other statement.
func (c Code) plainCall() (owner, name string, arguments []Code) {
	links := c.chain()
	for i, step := range links {
		if last := i == len(links)-1; last != (step.arguments != nil) {
			return "", "", nil
		}
		owner, name, arguments = name, step.name, step.arguments
	}
	return owner, name, arguments
}

// thunk returns the one expression of a function with no parameters, such as () => f(1).
func (c Code) thunk() (body Code, ok bool) {
	if c.At(0).Text == "async" || c.At(0).Text == "function" || c.At(0).Text == "func" {
		c = c.From(1)
	}
	switch {
	case c.At(0).Text == "lambda" && c.At(1).Text == ":":
		return c.From(2), true
	case c.At(0).Text != "(" || c.At(1).Text != ")":
		return c, false
	}
	c = c.From(2)
	if c.At(0).Text == "=>" || c.At(0).Text == "->" {
		c = c.From(1)
	}
	if c.At(0).Text == "{" && c.lastGroup() == 0 {
		c = c.Slice(1, c.Len()-1).trimmed()
	}
	if c.At(0).Text == "return" {
		c = c.From(1)
	}
	return c, len(c.Statements()) == 1 && c.Index("=", ":=") < 0
}

// ExpectsFailure reports whether a word is how some framework expects a call to fail.
func ExpectsFailure(word string) bool {
	switch word {
	case "raises", "assertRaises", "assertRaisesRegex", "Traceback",
		"throws", "throw", "toThrow", "toThrowError", "throwsAsync", "rejects",
		"Panics", "ErrorIs", "ErrorContains", "EqualError",
		"assertThrows", "assertThatThrownBy", "assertThatExceptionOfType", "should_panic", "is_err", "unwrap_err":
		return true
	}
	return false
}

// ChecksOnlyType reports whether a word is how some framework asks for a value's type, or that there is a value.
func ChecksOnlyType(word string) bool {
	switch word {
	case "isinstance", "assertIsInstance", "assertIsNotNone", "hasattr", "callable",
		"instanceof", "typeof", "toBeInstanceOf", "toBeDefined", "NotNil", "assertNotNull", "isNotNull", "isInstanceOf", "is_some", "is_ok":
		return true
	}
	return false
}
