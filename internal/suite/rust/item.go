package rust

import (
	"cmp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// item is a declaration or a statement, with what stands before it.
type item struct {
	*syntax.Node
	attributes []*syntax.Node
	// after is the offset at which the item before it ends.
	after int
}

// attribute returns the item's first attribute of a name, or nil.
func (it item) attribute(name string) *syntax.Node {
	for _, attribute := range it.attributes {
		if attribute.Child(0).Child(0).Source() == name {
			return attribute.Child(0)
		}
	}
	return nil
}

// start returns the offset of the item, or of its first attribute.
func (it item) start() int {
	if len(it.attributes) > 0 {
		return it.attributes[0].Start
	}
	return it.Start
}

// itemsOf pairs the children of a file, a block or a list with their attributes.
func itemsOf(list *syntax.Node) []item {
	if list == nil {
		return nil
	}
	var items []item
	next := item{after: list.Start}
	if list.Is("source_file") {
		next.after = 0
	}
	for _, n := range list.Children {
		if n.Is("attribute_item") {
			next.attributes = append(next.attributes, n)
			continue
		}
		next.Node = n
		items, next = append(items, next), item{after: n.End()}
	}
	return items
}

// items lowers the body of a file or a module.
func (l *lowerer) items(list *syntax.Node) []*ir.Node {
	var body []*ir.Node
	var impls []item
	for _, it := range itemsOf(list) {
		outer := l.inTests
		forTests := it.isForTests()
		l.inTests = outer || forTests
		lowered, declares := l.declaration(it)
		if macro := macroOf(it.Node); macro != nil {
			lowered = l.itemMacro(macro)
		} else if !declares {
			lowered = l.statement(it.Node)
		}
		for _, node := range lowered {
			if forTests && !node.Is(ir.Test) {
				node.Flags |= ir.TestCode
			}
		}
		l.inTests, body = outer, append(body, lowered...)
		if it.Is("impl_item") && it.Field("trait") != nil {
			impls = append(impls, it)
		}
	}
	// A type has the default methods of the traits that it implements.
	types := map[string]*ir.Node{}
	for _, n := range body {
		if n.Is(ir.Class) {
			types[n.Name] = n
		}
	}
	for _, impl := range impls {
		if class, trait := types[ownerOf(impl.Field("type"))], typePath(impl.Field("trait")); class != nil && trait != nil {
			class.Def.Bases = append(class.Def.Bases, trait)
		}
	}
	return preferDisplay(body)
}

// preferDisplay keeps one fmt for each type. It is Display's that to_string calls.
func preferDisplay(body []*ir.Node) []*ir.Node {
	isDisplay := func(n *ir.Node) bool { return strings.Contains(n.Def.Signature, "Display for ") }
	displayed := map[string]bool{}
	for _, n := range body {
		if n.Is(ir.Func) && isDisplay(n) {
			displayed[n.Def.Owner] = true
		}
	}
	return slices.DeleteFunc(body, func(n *ir.Node) bool {
		return n.Is(ir.Func) && n.Name == "fmt" && displayed[n.Def.Owner] && !isDisplay(n)
	})
}

// declaration lowers an item, and reports whether it is a declaration.
func (l *lowerer) declaration(it item) ([]*ir.Node, bool) {
	switch it.Kind {
	case "function_item", "function_signature_item":
		return []*ir.Node{l.function(it, "")}, true
	case "impl_item":
		return l.impl(it), true
	case "struct_item", "union_item", "enum_item", "trait_item", "type_item":
		return []*ir.Node{l.class(it)}, true
	case "mod_item":
		return l.module(it), true
	case "use_declaration":
		return uses(it.Field("argument"), nil), true
	case "extern_crate_declaration":
		name := it.Field("name").Source()
		crate := ir.At(it.Node, ir.Import).Called(cmp.Or(it.Field("alias").Source(), name)).With(ir.Declares)
		crate.Def = &ir.Def{Module: name}
		return []*ir.Node{crate}, true
	case "const_item", "static_item":
		constant := ir.At(it.Node, ir.Assign, ir.At(it.Field("name"), ir.Name).Called(it.Field("name").Source())).With(ir.Declares)
		constant.Type = typeOf(it.Field("type"))
		if value := it.Field("value"); value != nil && l.inTests {
			constant.Kids = append(constant.Kids, l.typedValue(value, it.Field("type")))
			if it.Is("static_item") && (strings.Contains(value.Text, "::new(") || it.First("mutable_specifier") != nil) {
				constant.Kids[1] = opaque(constant.Kids[1])
			}
		}
		return []*ir.Node{constant}, true
	case "macro_definition":
		return []*ir.Node{l.define(it)}, true
	case "inner_attribute_item", "foreign_mod_item", "empty_statement":
		return nil, true
	}
	return nil, false
}

// definition returns a node for an item, with its span, name and documentation.
func (l *lowerer) definition(it item, kind ir.Kind) *ir.Node {
	node := ir.At(it.Node, kind).Called(it.Field("name").Source())
	node.Start, node.Def = it.start(), &ir.Def{Line: it.Start}
	if name := it.Field("name"); name != nil {
		node.Def.Line = name.Start
	}
	node.Def.Doc = l.doc(it.after, it.Start, "///", node)
	return node
}

func (l *lowerer) module(it item) []*ir.Node {
	node := l.definition(it, ir.Module)
	if body := it.Field("body"); body != nil {
		l.modules = append(l.modules, node.Name)
		node.Body = l.items(body)
		l.modules = l.modules[:len(l.modules)-1]
		it.constrain(node)
		return []*ir.Node{node}
	}
	file := node.Name
	if len(l.modules) > 0 {
		file = strings.Join(l.modules, "/") + "/" + file
	}
	if given := it.attribute("path").Field("value"); given != nil {
		file = strings.Trim(given.Text, `"`)
	}
	node.With(ir.Declares).Kind, node.Def.Module = ir.Import, "self::"+file
	if it.attribute("macro_use") == nil {
		return []*ir.Node{node}
	}
	return []*ir.Node{node, {Kind: ir.Import, Name: "*", Flags: ir.Declares, Def: &ir.Def{Module: node.Def.Module}}}
}

func (l *lowerer) class(it item) *ir.Node {
	node := l.definition(it, ir.Class)
	if aliased := typeOf(it.Field("type")); aliased != nil {
		node.Def.Bases = []*ir.Node{aliased}
	}
	if it.Is("trait_item") {
		node.Def.Bases = ir.Each(it.Field("bounds").All(), typePath)
	}
	for _, member := range itemsOf(it.Field("body")) {
		name := member.Field("name")
		field := ir.At(member.Node, ir.Assign, ir.At(name, ir.Name).Called(name.Source()))
		switch member.Kind {
		case "field_declaration":
			field.Type = typeOf(member.Field("type"))
		case "enum_variant":
			field.Type = ir.At(nil, ir.Name).Called(node.Name)
		case "function_item", "function_signature_item":
			field = l.function(member, l.head(it.Node)).With(ir.Extends)
		default:
			continue
		}
		node.Body = append(node.Body, field)
	}
	return node
}

// impl lowers a block to its methods. Its constants are read as properties are.
func (l *lowerer) impl(it item) []*ir.Node {
	owner, head := ownerOf(it.Field("type")), l.head(it.Node)
	l.doc(it.after, it.Start, "///", nil)
	var methods []*ir.Node
	for _, member := range itemsOf(it.Field("body")) {
		var method *ir.Node
		switch member.Kind {
		case "function_item":
			method = l.function(member, head)
		case "const_item":
			method = l.definition(member, ir.Func).With(ir.Property | ir.Static)
			method.Type = typeOf(member.Field("type"))
		default:
			continue
		}
		method.Def.Owner = owner
		if it.Field("trait") != nil && (isStandard(owner) || len(owner) == 1) {
			method.Flags |= ir.Extends
		}
		if l.inTests {
			// A test's own method is shown with the block that holds it.
			method.Start, method.End = it.start(), it.End()
		}
		methods = append(methods, method)
	}
	return methods
}

// head returns an item's text up to its body, on one line.
func (l *lowerer) head(n *syntax.Node) string {
	end := n.End()
	if body := n.Field("body"); body != nil {
		end = body.Start
	}
	return strings.TrimRight(ir.OneLine(strings.TrimSpace(l.file.Code(n.Start, end))), ",; ")
}

// function lowers a function, which may be a test. around is the head of its impl or trait.
func (l *lowerer) function(it item, around string) *ir.Node {
	node := l.definition(it, ir.Func)
	node.Type, node.Def.Signature = typeOf(it.Field("return_type")), l.head(it.Node)
	if around != "" {
		node.Def.Signature = around + " {\n    " + node.Def.Signature
		node.Flags |= ir.Static
	}
	if it.Broken {
		node.Flags |= ir.Broken
	}
	if !l.hasCells && !l.inTests {
		node.Flags |= ir.ReadsOnly
	}
	var copies []*ir.Node
	for _, param := range itemsOf(it.Field("parameters")) {
		if param.Is("self_parameter") || param.Field("pattern").Is("self") {
			node.Flags &^= ir.Static
		} else if param.Is("parameter") {
			node.Def.Params = append(node.Def.Params, l.parameter(param.Node))
			copies = append(copies, l.mutables(param.Node, param.Field("pattern"))...)
		}
	}
	if l.inTests {
		node.Body = slices.Concat(copies, l.body(it.Field("body"), it.Field("return_type") != nil))
	}
	l.markTest(it, node)
	return node
}

func (l *lowerer) parameter(n *syntax.Node) *ir.Node {
	if !n.Is("parameter") {
		return ir.At(n, ir.Assign, l.pattern(n))
	}
	param := ir.At(n, ir.Assign, l.pattern(n.Field("pattern")))
	param.Type = typeOf(n.Field("type"))
	return param
}
