package script

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func isFunction(n *syntax.Node) bool {
	return n.Is("arrow_function", "function_expression", "generator_function")
}

// bare returns an expression without the brackets and casts around it.
func bare(n *syntax.Node) *syntax.Node {
	for n.Is("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression") {
		n = n.Child(0)
	}
	return n
}

// function lowers any kind of function, with no name.
func (l *lowerer) function(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Func)
	node.Def = &ir.Def{Line: n.Start, Params: l.parameters(n)}
	node.Type = typeOf(n.Field("return_type"))
	handles := l.handles
	if first := node.Def.Params; len(first) > 0 && first[0].Kid(0).LastName() == "t" {
		// A helper is handed the runner's object under its usual name.
		handles = append(slices.Clip(handles), "t")
	}
	l.within(place{running: true, handles: handles}, func() {
		body := n.Field("body")
		_, isAssertion := l.assertionChain(body)
		if body == nil || body.Is("statement_block") || isAssertion || l.declaresTest(body) {
			node.Body = l.block(body)
		} else {
			node.Kids = one(l.operand(body))
		}
	})
	return node
}

func (l *lowerer) parameters(function *syntax.Node) []*ir.Node {
	if only := function.Field("parameter"); only != nil {
		return one(ir.At(only, ir.Assign, l.operand(only)))
	}
	return ir.Each(function.Field("parameters").All(), func(n *syntax.Node) *ir.Node {
		pattern := n.Field("pattern")
		if pattern == nil || pattern.Is("this") {
			return nil
		}
		param := ir.At(n, ir.Assign, l.operand(pattern), l.expression(n.Field("value")))
		param.Type = typeOf(n.Field("type"))
		return param
	})
}

// define lowers a function as the definition of a name, or of a method of an owner.
func (l *lowerer) define(n, whole *syntax.Node, name, owner string) *ir.Node {
	node := l.documented(l.function(n), whole).Called(name)
	node.Def.Signature = l.signature(n, name, owner, "")
	ir.MarkIfReadsOnly(node)
	return node
}

// documented gives a definition the span of its whole statement, and the comment above that.
func (l *lowerer) documented(node *ir.Node, whole *syntax.Node) *ir.Node {
	node.Start, node.End = whole.Start, whole.End()
	node.Def.Doc = ir.BlockDoc(l.file.Text, l.tree, whole.Start)
	return node
}

// signature returns a function's head, under the line that opens its owner if it has one.
func (l *lowerer) signature(n *syntax.Node, name, owner, modifiers string) string {
	first, last := n.Field("type_parameters"), n.Field("return_type")
	parameters := n.Field("parameters")
	if parameters == nil {
		parameters = n.Field("parameter")
	}
	if parameters == nil {
		return ""
	}
	if first == nil {
		first = parameters
	}
	if last == nil {
		last = parameters
	}
	head := ir.OneLine(l.file.Code(first.Start, last.End()))
	if parameters.Is("identifier") {
		head = "(" + head + ")"
	}
	before := l.file.Text[n.Start:first.Start]
	if written := n.Field("name"); written != nil {
		before = l.file.Text[n.Start:written.Start]
	}
	if owner != "" && n.Is("method_definition", "method_signature", "abstract_method_signature") {
		return "class " + owner + " {\n  " + modifiers + ir.OneLine(before) + name + head
	}
	keyword, star := "function", ""
	if strings.Contains(before, "*") {
		star = "*"
	}
	if strings.HasPrefix(before, "async") {
		modifiers += "async "
	}
	if owner != "" {
		return "class " + owner + " {\n  " + modifiers + star + name + head
	}
	return modifiers + keyword + star + " " + name + head
}

// named lowers the value of a name at the top of a file, if that makes it a definition.
func (l *lowerer) named(name string, value, whole *syntax.Node) []*ir.Node {
	value = bare(value)
	switch {
	case isFunction(value):
		return one(l.define(value, whole, name, ""))
	case value.Is("class"):
		return one(l.documented(l.namedClass(value, name), whole))
	case l.exports[value.Source()]:
		l.exports[name] = true
		return one(nil)
	case value.Is("assignment_expression") && l.exports[value.Field("left").Source()]:
		return l.exportedAs(name, value.Field("right"), whole)
	case value.Is("assignment_expression") && l.exports[value.Field("left").Field("object").Source()]:
		return append(l.exported(name, value.Field("right"), whole), alias(value.Field("left").Field("property").Source(), name))
	case value.Is("object") && l.isSource && (len(value.Children) == 0 || slices.ContainsFunc(value.Children, isMethod)):
		return l.namespace(name, value, whole)
	}
	if macro := l.macro(value); macro != nil {
		return one(l.define(macro, whole, name, ""))
	}
	return nil
}

// describeMade gives a variable that a call makes, such as curry(function (a, b) {…}),
// its doc comment and the signature of the function that is wrapped.
func (l *lowerer) describeMade(variable *ir.Node, call, whole *syntax.Node) {
	variable.Def = &ir.Def{Line: whole.Start, Doc: ir.BlockDoc(l.file.Text, l.tree, whole.Start)}
	name := variable.Kid(0).LastName()
	wraps := wrapper.MatchString(call.Field("function").Source())
	for ; call.Is("call_expression"); call = call.Field("arguments").Child(-1) {
		wrapped := call.Field("arguments").Child(-1)
		// A callback's parameters are not those of what is made with it.
		if isFunction(wrapped) && (wraps || wrapped.Field("name").Source() == name) {
			variable.Def.Signature = l.signature(wrapped, name, "", "")
		}
	}
}

var wrapper = regexp.MustCompile(`(?i)curry|memo|cache|once`)

func isMethod(entry *syntax.Node) bool {
	return entry.Is("method_definition") || isFunction(entry.Field("value"))
}

// keyOf returns the name of a member or of an object's entry, or "" if it is computed.
func keyOf(entry *syntax.Node) string {
	key := entry
	for _, role := range []string{"key", "name", "property"} {
		if field := entry.Field(role); field != nil {
			key = field
		}
	}
	if key.Is("computed_property_name", "spread_element") {
		return ""
	}
	return strings.Trim(key.Source(), `"'`)
}

// method lowers a method, or an entry or a field whose value is a function.
func (l *lowerer) method(n *syntax.Node, owner string) *ir.Node {
	function, modifiers := n, ""
	if value := bare(n.Field("value")); value != nil {
		function = value
	}
	var words []string
	if name := n.Field("name"); name != nil {
		words = strings.Fields(n.Text[:name.Start-n.Start])
	}
	method := l.define(function, n, keyOf(n), owner)
	if slices.Contains(words, "static") {
		method.Flags, modifiers = method.Flags|ir.Static, "static "
	}
	if function != n {
		method.Def.Signature = l.signature(function, method.Name, owner, modifiers)
	}
	if slices.Contains(words, "get") || slices.Contains(words, "set") {
		method.Flags |= ir.Property
	}
	if method.Name == "constructor" {
		method.Flags |= ir.Constructor
	}
	return method
}

// namespace lowers an object of functions as a class with only static members.
func (l *lowerer) namespace(name string, object, whole *syntax.Node) []*ir.Node {
	class := ir.At(whole, ir.Class).Called(name)
	class.Def = &ir.Def{Line: whole.Start}
	body := one(class)
	for _, entry := range object.Children {
		switch key := keyOf(entry); {
		case isMethod(entry):
			class.Body = append(class.Body, l.method(entry, name).With(ir.Static))
		case key != "":
			// The value is named outside the class, where its own key does not hide it.
			outer := name + "." + key
			body = append(body, hidden(outer, l.entry(entry).Kid(-1)))
			class.Body = append(class.Body, alias(key, outer))
		}
	}
	return body
}

func (l *lowerer) class(n *syntax.Node) *ir.Node { return l.namedClass(n, n.Field("name").Source()) }

func (l *lowerer) namedClass(n *syntax.Node, name string) *ir.Node {
	class := ir.At(n, ir.Class).Called(name)
	class.Def = &ir.Def{Line: n.Start}
	if base := l.expression(n.First("class_heritage").First("extends_clause").Field("value")); base.Path() != "" {
		class.Def.Bases = one(base)
	}
	// A method's decorators stand before it, and its comment before those.
	var decorator *syntax.Node
	for _, member := range n.Field("body").All() {
		switch {
		case member.Is("decorator"):
			if decorator == nil {
				decorator = member
			}
			continue
		case member.Is("method_definition", "method_signature", "abstract_method_signature") || isFunction(bare(member.Field("value"))):
			method := l.method(member, name)
			if decorator != nil {
				method.Def.Doc = ir.BlockDoc(l.file.Text, l.tree, decorator.Start)
			}
			class.Body = append(append(class.Body, attributes(method, member)...), method)
		case member.Is("public_field_definition"):
			field := ir.At(member, ir.Assign, ir.At(member.Field("name"), ir.Name).Called(keyOf(member)), l.expression(member.Field("value")))
			field.Type = typeOf(member.Field("type"))
			class.Body = append(class.Body, field)
		}
		decorator = nil
	}
	return class
}

// attributes returns the fields whose types a constructor shows: its parameters
// with a modifier, and what it gives a new object.
func attributes(method *ir.Node, n *syntax.Node) []*ir.Node {
	if !method.Has(ir.Constructor) {
		return nil
	}
	var fields []*ir.Node
	add := func(name string, of *ir.Node) {
		fields = append(fields, hidden(name, nil))
		fields[len(fields)-1].Type = of
	}
	for _, param := range n.Field("parameters").All() {
		if pattern := param.Field("pattern"); pattern.Is("identifier") && pattern.Start > param.Start {
			add(pattern.Text, typeOf(param.Field("type")))
		}
	}
	for _, statement := range method.Body {
		target, value := statement.Kid(0), statement.Kid(1)
		if statement.Is(ir.Assign) && target.Is(ir.Member) && target.Kid(0).Is(ir.Self) && value.Has(ir.Constructs) && value.Path() != "" {
			add(target.Name, value.Kid(0))
		}
	}
	return fields
}

// hidden returns a variable that is in no file.
func hidden(name string, value *ir.Node) *ir.Node {
	return ir.At(nil, ir.Assign, &ir.Node{Kind: ir.Name, Name: name}, value).With(ir.Declares | ir.Hidden)
}

// alias returns a second name for a definition, or nil if the two are the same.
func alias(name, of string) *ir.Node {
	if name == of {
		return nil
	}
	return hidden(name, (&ir.Node{Kind: ir.Name, Name: of}).Written(of))
}
