package lang

import (
	"slices"
	"strings"
)

// grammar holds the rules by which a language's expressions are read.
type grammar struct {
	// operatorWords are the operators that are spelled as words.
	operatorWords []string
	// equalities claim that two values are the same.
	equalities []string
	// loose lists the operators, besides those of every language, that bind no tighter than ==.
	loose []string
	// transparent prefixes do not change what a value is, such as & or new.
	transparent []string
	// binders maps a token that starts a list of variables to the one that ends it.
	binders map[string]string
	// constructors maps a callee, or a method with its dot, to the value that it makes.
	constructors   map[string]constructor
	numberSuffixes []string
	// looseNull is a second word for nothing, which may or may not equal the first.
	looseNull string
	// keywordArguments allows f(a=1), and bareKeys makes {a: 1} mean {"a": 1}.
	keywordArguments, bareKeys bool
	// casts allows (byte) 3.
	casts bool
	// boolsAreNumbers makes True equal 1, and oneNumberType makes 1 and 1.0 one value.
	boolsAreNumbers, oneNumberType bool
	// wrapsHex is set where a large hexadecimal literal is negative.
	wrapsHex bool
	// braces is what {1, 2} is.
	braces Kind
	// prefersSingleQuotes writes strings as Python's repr does.
	prefersSingleQuotes bool
}

// Kind is the type of a value, as far as its source shows.
type Kind uint8

// The kinds of value.
const (
	// Expression is anything that has to be computed. Its Items are its operands.
	Expression Kind = iota
	// Name is a variable or a constant, with any path before it.
	Name
	// Call has the callee's last name as its Text and the arguments as its Items.
	Call
	Null
	Bool
	Int
	Float
	Char
	String
	Bytes
	Regexp
	List
	Tuple
	Set
	// Map is a dictionary, an object or a struct. Its Items are keys and values in turn.
	Map
)

// Value is an expression as a tree.
type Value struct {
	Kind Kind
	// Literal is set for a value that is written out in full, so that two which
	// differ in their Key are certainly unequal.
	Literal bool
	// Source is the value as written, without its Keyword.
	Source string
	// Text is the content of a string or a character, the digits of a number,
	// the path of a Name and the last name of a Call's callee.
	Text string
	// Keyword is the name that an argument is passed by.
	Keyword string
	// Wrapper names what the value is held in, such as Some or approx.
	Wrapper string
	// Number is that of a Bool, an Int, a Float or a Char.
	Number float64
	Items  []Value
	// Receiver is what stands before the dot of a Call, and nil for a plain one.
	Receiver *Value
}

// IsNumber reports whether the value is an Int or a Float.
func (v *Value) IsNumber() bool { return v.Kind == Int || v.Kind == Float }

// IsText reports whether the value is a Char, a String or Bytes.
func (v *Value) IsText() bool { return v.Kind >= Char && v.Kind <= Bytes }

// IsCollection reports whether the value is a List, a Tuple, a Set or a Map.
func (v *Value) IsCollection() bool { return v.Kind >= List }

// Callee returns what a Call calls, as written: "Arrays.asList" for Arrays.asList(1).
func (v *Value) Callee() string {
	if v.Receiver == nil || v.Receiver.Kind != Name {
		return v.Text
	}
	return v.Receiver.Text + "." + v.Text
}

// ParseValue reads an expression. It never fails: what it cannot read is an Expression.
func (l *Language) ParseValue(src string) Value { return l.Lex(src).Value() }

// Value reads the code as one expression. A bare list, such as 1, 2, is a Tuple.
func (c Code) Value() Value { return c.tuple(c.String(), 0) }

func (c Code) tuple(source string, depth int) Value {
	if c.Len() > 0 && c.Index(",") < 0 {
		v := c.value(depth)
		v.Source = source
		return v
	}
	v := c.collection(Tuple, depth)
	v.Source = source
	if source == "" {
		v.Kind, v.Literal = Expression, false
	}
	return v
}

func (c Code) value(depth int) Value {
	if c.Len() == 1 {
		return c.lang.atom(c.Tokens[0])
	}
	var v Value
	if c.Len() > 0 && depth <= MaxDepth {
		v = c.compound(depth + 1)
	}
	v.Source = c.String()
	return v
}

// compound reads two tokens or more.
func (c Code) compound(depth int) Value {
	first, last := c.At(0), c.lastGroup()
	switch {
	case c.Len() == 2 && (first.Text == "-" || first.Text == "+") && c.At(1).Kind == TokenNumber:
		v := c.lang.atom(c.At(1))
		if first.Text == "-" && v.Number != 0 {
			v.Number, v.Text = -v.Number, "-"+v.Text
		}
		return v
	case slices.Contains(c.lang.transparent, first.Text):
		return c.From(1).value(depth)
	case c.isCast():
		v := c.From(3).value(depth)
		v.Literal = v.Literal && v.Number >= -128 && v.Number <= 127 && v.Kind != Float // else it may be cut to fit
		return v
	case last > 0 && c.At(-1).Text == "}" && c.Slice(0, last).isType():
		return c.composite(last, depth)
	}
	if operands := c.operands(depth); operands != nil {
		return Value{Items: operands}
	}
	inside, _, _ := c.Group(last)
	switch bracket := c.At(-1).Text; {
	case last < 0 || bracket == ">":
		return c.path(depth)
	case last == 0 && bracket == ")":
		return inside.tuple(c.String(), depth)
	case last == 0 && bracket == "}":
		return inside.braced(c.lang.braces, depth)
	case bracket == "]" && (last == 0 || c.At(last-1).Text == "!"):
		return inside.collection(List, depth)
	case bracket == ")":
		return c.Slice(0, last).call(inside, depth)
	}
	return Value{Items: []Value{c.Slice(0, last).value(depth), inside.value(depth)}}
}

func (c Code) isCast() bool {
	operand := c.At(3)
	return c.lang.casts && c.At(0).Text == "(" && c.At(1).Kind == TokenWord && c.At(2).Text == ")" &&
		(c.Len() == 4 || c.Len() == 5 && operand.Text == "-")
}

// isType reports whether the code could name the type of a literal in braces.
func (c Code) isType() bool {
	for _, t := range c.Outer() {
		if t.Text == "(" || t.Kind == TokenOperator && t.Text != "." && t.Text != "::" && t.Text != "*" {
			return false
		}
	}
	return true
}

// composite reads []int{1}, Point{X: 1} and their like, whose brace is at an index.
func (c Code) composite(brace, depth int) Value {
	inside, _, _ := c.Group(brace)
	kind := List
	if c.At(0).Text == "map" {
		kind = Map
	}
	v := inside.braced(kind, depth)
	// A struct, or an array of a given size, may leave out what is zero.
	unsized := c.At(0).Text == "map" || c.At(1).Text == "]" || c.At(brace-2).Text == "[" && c.At(brace-1).Text == "]"
	v.Literal = v.Literal && unsized
	return v
}

// operands returns the values between the operators, and nil where there is no operator.
func (c Code) operands(depth int) []Value {
	var operands []Value
	start := 0
	for i, t := range c.Outer() {
		joins := t.Text == "." || t.Text == "::" || t.Text == "!" && i > start && c.At(i+1).Kind == TokenOpen
		if t.Kind == TokenOperator && !joins || t.Kind == TokenWord && slices.Contains(c.lang.operatorWords, t.Text) {
			if i > start {
				operands = append(operands, c.Slice(start, i).value(depth))
			}
			start = i + 1
		}
	}
	if start == 0 {
		return nil
	}
	return append(operands, c.From(start).value(depth))
}

// path reads a.b.c as a Name, and f(1).b as an Expression with f(1) as its operand.
func (c Code) path(depth int) Value {
	for i, t := range c.Outer() {
		joint := t.Text == "." || t.Text == "::" || t.Text == "<"
		if joint || t.Kind == TokenWord && (i == 0 || c.At(i-1).Kind != TokenWord) {
			continue
		}
		if dot := c.At(-2).Text; dot == "." {
			return Value{Text: c.At(-1).Text, Items: []Value{c.Slice(0, c.Len()-2).value(depth)}}
		}
		return Value{}
	}
	return Value{Kind: Name, Text: c.String()}
}

// call reads a call of the code.
func (c Code) call(arguments Code, depth int) Value {
	callee := c.withoutTypeArguments()
	v := arguments.collection(Call, depth)
	name := callee.Len() - 1
	if callee.At(-1).Text == "!" {
		name--
	}
	if callee.At(name).Kind != TokenWord {
		receiver := callee.value(depth)
		v.Literal, v.Receiver = false, &receiver
		return v
	}
	v.Text = callee.From(name).String()
	if before := callee.Slice(0, name).withoutTypeArguments(); before.At(-1).Text == "." || before.At(-1).Text == "::" {
		receiver := before.Slice(0, before.Len()-1).value(depth)
		v.Receiver = &receiver
	} else if before.Len() > 0 {
		v.Text = callee.String() // a type such as []byte
	}
	return c.lang.construct(v)
}

func (c Code) withoutTypeArguments() Code {
	open := c.lastGroup()
	if c.At(-1).Text != ">" || open < 1 {
		return c
	}
	if c.At(open-1).Text == "::" {
		open--
	}
	return c.Slice(0, open)
}

// collection reads a list of items.
func (c Code) collection(kind Kind, depth int) Value {
	v := Value{Kind: kind, Literal: true}
	if c.Len() > 0 {
		v.Items = make([]Value, 0, c.countOuter(",")+1)
	}
	for item := range c.items() {
		keyword := ""
		if kind == Call && c.lang.keywordArguments && item.At(1).Text == "=" {
			keyword, item = item.At(0).Text, item.From(2)
		}
		value := item.value(depth)
		value.Keyword = keyword
		v.Items = append(v.Items, value)
		v.Literal = v.Literal && value.Literal && keyword == ""
	}
	return v
}

func (c Code) countOuter(text string) (n int) {
	for _, t := range c.Outer() {
		if t.Text == text {
			n++
		}
	}
	return n
}

// braced reads what is between braces: a Map if it has pairs, and otherwise the kind given.
func (c Code) braced(kind Kind, depth int) Value {
	if kind != Map && c.Index(":") < 0 && (c.Len() > 0 || kind != Set) {
		return c.collection(kind, depth)
	}
	v := Value{Kind: Map, Literal: true}
	for item := range c.items() {
		left, right, paired := item.Cut(":")
		key, value := left.value(depth), right.value(depth)
		if c.lang.bareKeys && paired && left.Len() == 1 && key.Kind != String {
			key.Kind, key.Literal = String, true
		}
		v.Items = append(v.Items, key, value)
		v.Literal = v.Literal && key.Literal && value.Literal
	}
	return v
}

// Calls returns the first calls of a function in the code, up to a limit, each with its receiver.
func (c Code) Calls(function string, limit int) []Value {
	var calls []Value
	for i, t := range c.Tokens {
		if t.Text != function || len(calls) == limit {
			continue
		}
		open := i + 1
		if c.At(open).Text == "::" {
			open++
		}
		if c.At(open).Text == "<" {
			open += int(c.At(open).partner) + 1
		}
		if arguments, _, ok := c.Group(open); ok && c.At(open).Text == "(" {
			start := c.chainStart(i)
			call := c.Slice(start, open).call(arguments, 0)
			call.Source = c.Slice(start, open+arguments.Len()+2).String()
			calls = append(calls, call)
		}
	}
	return calls
}

// chainStart returns where a.b(1).c starts, given the index of c.
func (c Code) chainStart(i int) int {
	for i > 1 && (c.Tokens[i-1].Text == "." || c.Tokens[i-1].Text == "::") {
		i -= 2
		for c.Tokens[i].partner < 0 && i+int(c.Tokens[i].partner) >= 0 {
			i += int(c.Tokens[i].partner)
			if i == 0 || c.Tokens[i].Newline || c.Tokens[i-1].Kind != TokenWord && c.Tokens[i-1].Kind != TokenClose {
				break
			}
			i--
		}
	}
	return i
}

// lastName drops the path before a name.
func lastName(path string) string { return path[strings.LastIndexAny(path, ".:")+1:] }
