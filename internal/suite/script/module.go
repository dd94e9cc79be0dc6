package script

import (
	"cmp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// defaultExport is the name that the walker knows a module's own value by.
const defaultExport = "default"

// exportList names the list of what a module exports. No identifier can be spelled so.
const exportList = "export list"

// module lowers a file.
func (l *lowerer) module(root *syntax.Node) []*ir.Node {
	body := l.block(root)
	// A type may share its name with a value, and then the name means the value.
	values := map[string]*ir.Node{}
	isType := func(n *ir.Node) bool { return n.Is(ir.Assign) && n.Flags == ir.Hidden }
	for _, n := range body {
		if !isType(n) && (n.Def == nil || n.Def.Owner == "") {
			values[cmp.Or(n.Name, n.Kid(0).LastName())] = n
		}
	}
	body = slices.DeleteFunc(body, func(n *ir.Node) bool { return isType(n) && values[n.Kid(0).LastName()] != nil })
	for _, n := range body {
		if heir, base := inheritance(n); values[heir].Is(ir.Func) && base.Path() != "" {
			values[heir].Def.Bases = append(values[heir].Def.Bases, base)
		}
	}
	if !l.isSource && slices.ContainsFunc(body, holdsTests) {
		body = l.arrange(body, map[string]bool{})
	}
	if l.isSource && len(l.offered) > 0 {
		body = append(body, hidden(exportList, &ir.Node{Kind: ir.List, Kids: l.offered}))
	}
	return body
}

// noteExports adds the names of an export statement to the module's list.
func (l *lowerer) noteExports(n *syntax.Node, lowered []*ir.Node) {
	add := func(name string) {
		l.offered = append(l.offered, &ir.Node{Kind: ir.String, Flags: ir.Plain, Name: name})
	}
	for _, item := range n.First("export_clause").All() {
		add(unquote(item.Child(-1)))
	}
	for _, node := range lowered {
		switch {
		case node == nil:
		case node.Is(ir.Assign) && node.Kid(0).Is(ir.Name):
			add(node.Kid(0).Name)
		case node.Name != "" && node.Name != "*":
			add(node.Name)
		default:
			l.offered = append(l.offered, &ir.Node{Kind: ir.Other}) // it may be any name
		}
	}
}

// inheritance reads inherits(A, B) and A.prototype = Object.create(B.prototype).
func inheritance(n *ir.Node) (heir string, base *ir.Node) {
	switch {
	case n.Is(ir.Call) && n.LastName() == "inherits":
		return n.Kid(1).Path(), n.Kid(2)
	case n.Is(ir.Assign) && n.Kid(0).LastName() == "prototype" && n.Kid(1).Path() == "Object.create":
		return n.Kid(0).Kid(0).Path(), n.Kid(1).Kid(1).Kid(0)
	}
	return "", nil
}

func unquote(n *syntax.Node) string { return strings.Trim(n.Source(), "\"'`") }

// bind returns the import of one name. What a test framework offers is not shown.
func (l *lowerer) bind(n *syntax.Node, name, module, member, statement string) *ir.Node {
	node := ir.At(n, ir.Import).Called(name)
	node.Def = &ir.Def{Module: module, Member: member, Statement: statement}
	if isFramework(module) {
		node.Def.Statement = ""
	}
	l.imported[name] = node.Def
	return node
}

func (l *lowerer) imports(n *syntax.Node) []*ir.Node {
	if clause := n.First("import_require_clause"); clause != nil {
		return one(l.bind(n, clause.Child(0).Source(), unquote(clause.Field("source")), "", n.Text))
	}
	source := n.Field("source")
	var nodes []*ir.Node
	add := func(name, member, written string) {
		statement := "import " + written + " from " + source.Source() + ";"
		if strings.HasPrefix(n.Text, "import type ") || strings.HasPrefix(written, "{ type ") {
			statement = ""
		}
		nodes = append(nodes, l.bind(n, name, unquote(source), member, statement))
	}
	for _, part := range n.First("import_clause").All() {
		switch part.Kind {
		case "identifier":
			add(part.Text, defaultExport, part.Text)
		case "namespace_import":
			add(part.Child(0).Source(), "", part.Text)
		case "named_imports":
			for _, item := range part.Children {
				add(item.Child(-1).Source(), unquote(item.Field("name")), "{ "+item.Text+" }")
			}
		}
	}
	return nodes
}

// required returns the module that require("m"), import("m") or jest.requireActual("m") loads.
func required(n *syntax.Node) (module string, ok bool) {
	if n = bare(n); n.Is("await_expression") {
		n = n.Child(0)
	}
	loaders := []string{"require", "import", "jest.requireActual", "vi.importActual"}
	name := n.Field("arguments").Child(0)
	return unquote(name), name.Is("string") && slices.Contains(loaders, n.Field("function").Source())
}

// requires lowers a declaration whose value is a module or one of its members.
func (l *lowerer) requires(pattern, value *syntax.Node) []*ir.Node {
	loaded, member := value, ""
	if value.Is("member_expression") {
		loaded, member = value.Field("object"), keyOf(value)
	}
	module, ok := required(loaded)
	switch {
	case !ok:
		return nil
	case pattern.Is("identifier"):
		return one(l.bind(pattern, pattern.Text, module, member, "const "+pattern.Text+" = "+value.Text+";").With(ir.Whole))
	case !pattern.Is("object_pattern") || member != "" && !isFramework(module):
		return nil
	}
	var nodes []*ir.Node
	for _, entry := range pattern.Children {
		local := entry
		if entry.Is("pair_pattern") {
			local = entry.Field("value")
		}
		if !local.Is("identifier", "shorthand_property_identifier_pattern") {
			return nil
		}
		nodes = append(nodes, l.bind(entry, local.Text, module, keyOf(entry), "const { "+entry.Text+" } = "+value.Text+";"))
	}
	return nodes
}

// passOn returns an import that is there only for other modules to see.
func passOn(n *syntax.Node, name, module, member string) *ir.Node {
	node := ir.At(n, ir.Import).Called(name)
	node.Def = &ir.Def{Module: module, Member: member}
	return node
}

func (l *lowerer) export(n *syntax.Node) (lowered []*ir.Node) {
	defer func() { l.noteExports(n, lowered) }()
	source, clause := n.Field("source"), n.First("export_clause")
	if declaration := n.Field("declaration"); declaration != nil {
		body := l.soundStatement(declaration, n)
		if strings.Contains(n.Text[:declaration.Start-n.Start], defaultExport) {
			body = append(body, alias(defaultExport, declaration.Field("name").Source()))
		}
		return body
	}
	switch {
	case n.First("namespace_export") != nil:
		return one(passOn(n, n.First("namespace_export").Child(0).Source(), unquote(source), ""))
	case clause == nil && source != nil:
		return one(passOn(n, "*", unquote(source), ""))
	case clause == nil:
		return l.exportedWhole(n.Child(-1), n)
	}
	var body []*ir.Node
	for _, item := range clause.Children {
		name, own := cmp.Or(unquote(item.Field("alias")), unquote(item.Field("name"))), unquote(item.Field("name"))
		if source != nil {
			body = append(body, passOn(item, name, unquote(source), own))
		} else {
			body = append(body, alias(name, own))
		}
	}
	return body
}

// exportedWhole lowers export default value, and module.exports = value.
func (l *lowerer) exportedWhole(value, whole *syntax.Node) []*ir.Node {
	for value = bare(value); value.Is("assignment_expression"); {
		value = bare(value.Field("right"))
	}
	if module, ok := required(value); ok {
		return []*ir.Node{passOn(whole, "*", module, ""), passOn(whole, defaultExport, module, "")}
	}
	isData := !isFunction(value) && !value.Is("class") && !slices.ContainsFunc(value.All(), func(entry *syntax.Node) bool {
		return value.Is("object") && (isMethod(entry) || entry.Is("shorthand_property_identifier"))
	})
	if value.Is("identifier") || !l.isSource && isData {
		return l.exported(defaultExport, value, whole)
	}
	if !value.Is("object") {
		return l.exportedAs(cmp.Or(value.Field("name").Source(), l.moduleName), value, whole)
	}
	body := one(nil)
	for _, entry := range value.Children {
		module, isModule := required(entry.Child(0))
		switch {
		case entry.Is("spread_element") && isModule:
			body = append(body, passOn(entry, "*", module, ""))
		case entry.Is("method_definition"):
			body = append(body, l.define(entry, entry, keyOf(entry), ""))
		case entry.Is("pair"):
			body = append(body, l.exported(keyOf(entry), entry.Field("value"), entry)...)
		}
	}
	return body
}

// exportedAs lowers a value that has a name and is also all that its module exports.
func (l *lowerer) exportedAs(name string, value, whole *syntax.Node) []*ir.Node {
	if value.Is("object") {
		l.exports[name] = true
		return l.exportedWhole(value, whole)
	}
	return append(l.exported(name, value, whole), alias(defaultExport, name))
}

// exported lowers a value that a module offers under a name.
func (l *lowerer) exported(name string, value, whole *syntax.Node) []*ir.Node {
	if module, ok := required(value); ok {
		return one(passOn(whole, name, module, ""))
	}
	if value.Is("identifier") {
		return one(alias(name, value.Text))
	}
	if value.Source() == "void 0" {
		return one(nil)
	}
	if definitions := l.named(name, value, whole); definitions != nil {
		return definitions
	}
	variable := ir.At(whole, ir.Assign, &ir.Node{Kind: ir.Name, Name: name, Start: whole.Start, End: whole.Start}, l.operand(value))
	l.describeMade(variable, value, whole)
	return one(variable.With(ir.Declares))
}

// topLevel lowers the statements with which a file defines things as it loads:
// assignments to exports and to prototypes, and a function that is called at once.
func (l *lowerer) topLevel(n, whole *syntax.Node) []*ir.Node {
	callee, arguments := bare(n.Field("function")), n.Field("arguments")
	if keyOf(callee) == "call" {
		callee = bare(callee.Field("object"))
	}
	switch {
	case l.running:
		return nil
	case isFunction(callee):
		return append(l.block(callee.Field("body")), nil)
	case callee.Source() == "Object.assign" && keyOf(arguments.Child(0)) == "prototype":
		return l.prototype(arguments.Child(0).Field("object").Source(), arguments.Child(1))
	case callee.Source() == "Object.assign" && l.exports[arguments.Child(0).Source()] && arguments.Child(1).Is("object"):
		return l.exportedWhole(arguments.Child(1), whole)
	case !n.Is("assignment_expression"):
		return nil
	}
	target, value := n.Field("left"), bare(n.Field("right"))
	object, name := target.Field("object"), keyOf(target)
	switch {
	case l.exports[target.Source()]:
		return l.exportedWhole(value, whole)
	case !target.Is("member_expression"):
		return nil
	case l.exports[object.Source()]:
		return l.exported(name, value, whole)
	case name == "prototype":
		return l.prototype(object.Source(), value)
	case !isFunction(value) || l.imported[object.Source()] != nil || !l.isSource && keyOf(object) != "prototype":
		return nil
	}
	owner, isInstance := strings.CutSuffix(object.Source(), ".prototype")
	method := l.define(value, whole, name, owner)
	method.Def.Owner = owner
	if !isInstance {
		method.Flags, method.Def.Signature = ir.Static, l.signature(value, name, owner, "static ")
	}
	return one(method)
}

// prototype lowers an object that holds the methods of a constructor function.
func (l *lowerer) prototype(owner string, object *syntax.Node) []*ir.Node {
	var methods []*ir.Node
	for _, entry := range object.All() {
		if object.Is("object") && isMethod(entry) {
			method := l.method(entry, owner)
			method.Def.Owner = owner
			methods = append(methods, method)
		}
	}
	return methods
}
