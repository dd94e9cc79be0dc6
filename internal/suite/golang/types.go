package golang

import (
	"regexp"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// typeOf lowers a type, with its spelling as its Texts.
func (l *lowerer) typeOf(n *syntax.Node) *ir.Node {
	var node *ir.Node
	switch {
	case n == nil || n.Is("InterfaceType") || n.Text == "any":
		return nil
	case n.Is("Ident"):
		node = ir.At(n, ir.Name).Called(n.Text)
	case n.Is("SelectorExpr"):
		node = ir.At(n, ir.Member, l.typeOf(n.Field("X"))).Called(n.Field("Sel").Source())
	case n.Is("StarExpr", "ParenExpr", "IndexExpr", "IndexListExpr"):
		node = l.typeOf(n.Field("X"))
	case n.Is("ArrayType", "Ellipsis", "MapType", "ChanType"):
		node = ir.At(n, ir.List, l.typeOf(n.Child(-1)))
	case n.Is("StructType"):
		node = ir.At(n, ir.Class).Holding(l.fields(n.Field("Fields")))
		node.Def = &ir.Def{Line: n.Start}
		for _, field := range n.Field("Fields").Fields("List") {
			if field.Field("Names") == nil && !field.Field("Type").Is("StructType", "ArrayType", "MapType", "ChanType") {
				node.Def.Bases = append(node.Def.Bases, ir.Each(field.Fields("Type"), l.typeOf)...)
			}
		}
	}
	if node == nil {
		node = ir.At(n, ir.Other)
	}
	if n.Is("Ellipsis") {
		return node.Written("[]" + n.Field("Elt").Source())
	}
	return node.Written(n.Text)
}

// resultType lowers the results of a function's type.
func (l *lowerer) resultType(function *syntax.Node) *ir.Node {
	results := l.fields(function.Field("Results"))
	if len(results) == 0 {
		return nil
	}
	if len(results) == 1 {
		return results[0].Type
	}
	tuple := ir.At(function.Field("Results"), ir.List).With(ir.Frozen)
	for _, result := range results {
		if result.Type == nil {
			result.Type = ir.At(nil, ir.Other)
		}
		tuple.Kids = append(tuple.Kids, result.Type)
	}
	return tuple
}

// typeSpec lowers a declared type. Unless it is a struct, its Type is what it is defined as.
func (l *lowerer) typeSpec(spec, span *syntax.Node) *ir.Node {
	name, defined := spec.Field("Name"), spec.Field("Type")
	node := ir.At(span, ir.Class).Called(name.Source())
	node.Def = &ir.Def{Line: span.Start, Doc: l.doc(span)}
	if name == nil || defined == nil {
		return node
	}
	l.types[name.Text] = defined
	isAlias := strings.HasSuffix(strings.TrimSpace(l.file.Text[name.End():max(name.End(), defined.Start)]), "=")
	switch lowered := l.typeOf(defined); {
	case lowered == nil:
		node.Type = ir.At(nil, ir.Other).Written("any")
		for _, method := range defined.Field("Methods").Fields("List") {
			if method.Field("Names") == nil {
				node.Def.Bases = append(node.Def.Bases, ir.Each(method.Fields("Type"), l.typeOf)...)
				continue
			}
			declared := l.callable(method).Called(method.Field("Names").Text)
			declared.Def.Doc = l.doc(method)
			declared.Def.Signature = "func (" + name.Text + ") " + ir.OneLine(l.file.Code(method.Start, method.End()))
			node.Body = append(node.Body, declared)
		}
	case defined.Is("StructType"):
		node.Body, node.Def.Bases = lowered.Body, lowered.Def.Bases
	case isAlias || lowered.Is(ir.List):
		node.Type, node.Def.Bases = lowered, []*ir.Node{lowered}
	default:
		node.Type = lowered
	}
	return node
}

// underlying returns what a type of this file is defined as, or else the type itself.
func (l *lowerer) underlying(n *syntax.Node) *syntax.Node {
	if defined := l.types[n.Source()]; defined != nil {
		return defined
	}
	return n
}

var nilable = regexp.MustCompile(`^(\*|\[\]|map\[|<-|(func|chan|interface|any|error)\b|(io|context)\.(Reader|Writer|Context)$)`)

// zero returns the zero value of a type as it is spelled, or nil if that does not tell.
func zero(spelling string) *ir.Node {
	value := &ir.Node{Kind: ir.Scalar, Flags: ir.Falsy}
	switch {
	case spelling == "string":
		value.Kind = ir.String
		return value.With(ir.Plain).Written(`""`)
	case spelling == "bool":
		return value.Written("false")
	case listed(basicTypes+"time.Duration ", spelling):
		return value.Written("0")
	case nilable.MatchString(spelling):
		return value.Written("nil")
	}
	return nil
}

// convert gives a constant a type. It adds nothing where that is the constant's default.
func convert(spelling, constant string) string {
	implied := "int"
	switch {
	case constant == "nil":
		implied = "error"
	case constant == "true" || constant == "false":
		implied = "bool"
	case strings.HasPrefix(constant, `"`) || strings.HasPrefix(constant, "`"):
		implied = "string"
	case strings.HasPrefix(constant, "'"):
		implied = "rune"
	case strings.ContainsAny(constant, ".eE") && !strings.ContainsAny(constant, "xX"):
		implied = "float64"
	}
	switch {
	case spelling == implied:
		return constant
	case strings.HasPrefix(spelling, "*") || strings.HasPrefix(spelling, "func") || strings.HasPrefix(spelling, "<-"):
		spelling = "(" + spelling + ")"
	}
	return spelling + "(" + constant + ")"
}
