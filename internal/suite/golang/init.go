package golang

import (
	"fmt"
	"slices"

	"exemplar/internal/suite/ir"
)

// maxInits bounds the init functions of a file that are tied to its tables.
const maxInits = 8

// attachInits finds the init functions that only fill in the file's own variables. Such
// a function is set-up for the tests and helpers that use those, and for no others.
func (l *lowerer) attachInits() {
	variables := map[string]bool{}
	var inits []*ir.Node
	for _, n := range l.file.Body {
		if n.Is(ir.Assign) {
			variables[n.Kid(0).LastName()] = true
		} else if n.Has(ir.SetUp) && n.Name == "init" && len(inits) < maxInits {
			inits = append(inits, n)
		}
	}
	for i, setUp := range inits {
		filled := map[string]bool{}
		for _, statement := range setUp.Body {
			filled[filledBy(statement)] = true
		}
		isOwn := true
		for name := range filled {
			isOwn = isOwn && name != "" && variables[name]
		}
		if !isOwn {
			continue
		}
		// With no body, it brings none of its other tables into a prompt.
		setUp.Name, setUp.Body, setUp.Flags = fmt.Sprint("init ", i), nil, setUp.Flags&^ir.SetUp
		for _, n := range l.file.Body {
			attach(n, setUp, filled)
		}
	}
}

// filledBy returns the variable that a statement assigns to or loops over, or "".
func filledBy(statement *ir.Node) string {
	switch {
	case statement.Is(ir.Assign):
		return statement.Kid(0).Root().LastName()
	case statement.Is(ir.Loop) && statement.Kid(1).Kid(0).Is(ir.Name):
		for n := range statement.Walk() {
			if slices.ContainsFunc(n.Body, func(inner *ir.Node) bool { return inner.Is(ir.Call) }) {
				return "" // it does something with each element
			}
		}
		return statement.Kid(1).Kid(0).Name
	}
	return ""
}

// attach makes an init function part of a definition that uses any of some variables.
func attach(definition, setUp *ir.Node, variables map[string]bool) {
	if definition.Is(ir.Group) {
		for _, inner := range definition.Body {
			attach(inner, setUp, variables)
		}
		return
	}
	uses := false
	for n := range definition.Walk() {
		uses = uses || n.Is(ir.Name) && variables[n.Name]
	}
	if uses && definition.Def != nil {
		definition.Flags |= ir.Altered
		definition.Def.Uses = append(definition.Def.Uses, &ir.Node{Kind: ir.Name, Name: setUp.Name})
	}
}
