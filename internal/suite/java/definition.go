package java

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

func isType(n *syntax.Node) bool {
	return n.Is("class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration")
}

// modifiers returns the words among a declaration's annotations: public, static and so on.
func (l *lowerer) modifiers(n *syntax.Node) []string {
	all := n.First("modifiers")
	if all == nil {
		return nil
	}
	var words []string
	at := all.Start
	for _, annotation := range all.Children {
		words, at = append(words, strings.Fields(l.file.Code(at, annotation.Start))...), annotation.End()
	}
	return append(words, strings.Fields(l.file.Code(at, all.End()))...)
}

// definition starts the node of a type or a method.
func (l *lowerer) definition(n *syntax.Node, kind ir.Kind) *ir.Node {
	node := ir.At(n, kind)
	node.Def = &ir.Def{Line: n.Start, Doc: ir.BlockDoc(l.file.Text, l.tree, n.Start)}
	if name := n.Field("name"); name != nil {
		node.Def.Line = name.Start
	}
	return node
}

func (l *lowerer) typeDeclaration(n *syntax.Node) *ir.Node {
	class := l.definition(n, ir.Class).Called(n.Field("name").Source())
	bases := n.Field("superclass").All()
	for _, base := range slices.Concat(bases, n.First("super_interfaces", "extends_interfaces").Child(0).All()) {
		if named := l.typeName(base); named != nil {
			class.Def.Bases = append(class.Def.Bases, named)
		}
	}
	outer := l.class
	l.class = class
	members := n.Field("body").All()
	class.Body = l.members(slices.Concat(members, n.Field("body").First("enum_body_declarations").All()), n)
	l.class = outer

	// A record's components are its fields, and methods of the same names.
	for _, component := range l.parameters(n.Field("parameters")) {
		name := component.Kid(0).LastName()
		if !slices.ContainsFunc(class.Body, func(member *ir.Node) bool { return member.Name == name && len(member.Def.Params) == 0 }) {
			class.Body = append(class.Body, &ir.Node{Kind: ir.Func, Flags: ir.Hidden, Name: name, Type: component.Type, Def: &ir.Def{}})
		}
		class.Body = append(class.Body, component.With(ir.Hidden))
	}
	l.collect(n, class)
	return class
}

// members lowers what a type declares, or a file if owner is nil.
func (l *lowerer) members(members []*syntax.Node, owner *syntax.Node) []*ir.Node {
	var body []*ir.Node
	for _, n := range members {
		switch {
		case n.Is("package_declaration", "import_declaration", "module_declaration", "enum_body_declarations", "annotation_type_element_declaration"):
		case isType(n):
			body = append(body, l.typeDeclaration(n))
		case n.Is("method_declaration", "constructor_declaration", "compact_constructor_declaration"):
			body = append(body, l.method(n, owner, members)...)
		case n.Is("enum_constant"):
			constant := l.variable(n.Field("name"), nil).With(ir.Hidden)
			constant.Type = ir.At(nil, ir.Self)
			body = append(body, constant)
		case n.Is("static_initializer"):
			body = append(body, initializer(ir.At(n, ir.Block).Holding(l.block(n.Child(0))), body))
		case n.Is("block") && owner != nil:
			body = append(body, initializer(ir.At(n, ir.Block).Holding(l.block(n)), body))
		case n.Is("field_declaration", "constant_declaration"):
			body = append(body, l.fields(n, owner)...)
		default:
			body = append(body, l.statement(n)...)
		}
	}
	return body
}

// fields lowers a declaration of fields. A runner makes a new object for each test,
// so only static ones, or those of a class that asks for one object, are shared.
func (l *lowerer) fields(n, owner *syntax.Node) []*ir.Node {
	modifiers := l.modifiers(n)
	oneObject := annotation(owner, "TestInstance") != nil || strings.Contains(l.imported["Test"], "testng")
	fields := l.statement(n)
	for _, field := range fields {
		switch {
		case !slices.Contains(modifiers, "static") && !oneObject && n.Is("field_declaration"):
			field.Flags |= ir.Fresh
		case len(field.Kids) > 1 && l.changed[field.Kid(0).Name]:
			field.Flags |= ir.Varies
		}
	}
	return fields
}

// initializer makes a block set-up, if it acts on more than the fields before it.
func initializer(block *ir.Node, before []*ir.Node) *ir.Node {
	for _, statement := range block.Body {
		root := statement.Root().Name
		isField := func(member *ir.Node) bool { return member.Is(ir.Assign) && member.Kid(0).Name == root }
		if statement.Is(ir.Call) && !slices.ContainsFunc(before, isField) {
			block.Kind, block.Flags, block.Def = ir.Func, ir.SetUp, &ir.Def{}
		}
	}
	return block
}

// function lowers a method, with no name.
func (l *lowerer) function(n *syntax.Node) *ir.Node {
	node := l.definition(n, ir.Func).Holding(l.block(n.Field("body")))
	node.Def.Params = l.parameters(n.Field("parameters"))
	node.Type = l.typeOf(n.Field("type"))
	if n.Broken {
		node.Flags |= ir.Broken
	}
	return node
}

// method lowers a method. A test that other methods call is a helper too.
func (l *lowerer) method(n, owner *syntax.Node, siblings []*syntax.Node) []*ir.Node {
	node := l.function(n).Called(n.Field("name").Source())
	node.Def.Signature = l.signature(n, owner)
	if slices.Contains(l.modifiers(n), "static") {
		node.Flags |= ir.Static
	}
	if !n.Is("method_declaration") {
		node.Flags |= ir.Constructor
	}
	ir.MarkIfReadsOnly(node)
	provide(node, n.Field("type").Source())
	test := l.test(n, node, siblings)
	switch {
	case test == nil:
		markSetUp(n, node)
		return one(node)
	case l.called[node.Name]:
		return []*ir.Node{node, test}
	}
	return one(test)
}

func (l *lowerer) parameters(list *syntax.Node) []*ir.Node {
	if list.Is("identifier") {
		return one(l.variable(list, nil))
	}
	return ir.Each(list.All(), func(n *syntax.Node) *ir.Node {
		switch n.Kind {
		case "identifier":
			return l.variable(n, nil)
		case "formal_parameter":
			param := l.variable(n.Field("name"), n.Field("type"))
			if n.Field("dimensions") != nil {
				param.Type = arrayOf(param.Type)
			}
			return param
		case "spread_parameter":
			param := l.variable(n.Child(-1).Field("name"), nil)
			param.Kids[0], param.Type = ir.At(n, ir.Spread, param.Kids[0]), arrayOf(l.typeOf(n.Child(-2)))
			return param
		}
		return nil
	})
}

// signature returns a method's head without its annotations, under the line that opens its type.
func (l *lowerer) signature(n, owner *syntax.Node) string {
	first, last := n.Child(0), n.First("throws")
	if first.Is("modifiers") {
		first = n.Child(1)
	}
	if last == nil {
		last = n.Field("parameters")
	}
	if first == nil || last == nil || first.Start > last.Start {
		return ""
	}
	head := strings.Join(append(l.modifiers(n), ir.OneLine(l.file.Code(first.Start, last.End()))), " ")
	if owner == nil {
		return head
	}
	keyword, _, _ := strings.Cut(owner.Kind, "_")
	opening := keyword + " " + owner.Field("name").Source() + owner.Field("type_parameters").Source() + owner.Field("parameters").Source()
	return ir.OneLine(opening) + " {\n    " + head
}
