package lang

import (
	"slices"
)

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
		v.Items = v.Items[:len(v.Items)+1]
		value := &v.Items[len(v.Items)-1]
		switch {
		case item.Len() == 1:
			c.lang.readAtom(value, &item.Tokens[0])
		case kind == Call && c.lang.keywordArguments && item.At(1).Text == "=":
			*value = item.From(2).value(depth)
			value.Keyword, v.Literal = item.At(0).Text, false
		default:
			*value = item.value(depth)
		}
		v.Literal = v.Literal && value.Literal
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
