package walk

import (
	"math"
	"strings"

	"exemplar/internal/suite/ir"
)

// Where modules nest inside files, a path is followed one name at a time: any of them
// may be a module in a file, a type, or something that a module passes on.

// followPath returns the module or the type that an Import takes its name from.
func (w *Walker) followPath(n *ir.Node, s *scope) (found value, ok bool) {
	segments := strings.Split(n.Def.Module, w.dialect.Separator)
	if w.depth > maxDepth {
		return value{}, false
	}
	w.depth++
	defer func() { w.depth-- }()
	if b := w.lookup(s.child(), &ir.Node{Name: segments[0], Start: math.MaxInt}, use{}); b != nil && b.node != n {
		found = w.valueOf(b)
	}
	if found.sort != module && found.sort != class {
		found = w.pathStart(segments[0], s)
	}
	for _, segment := range segments[1:] {
		found, _ = w.member(found, segment, use{})
	}
	return found, found.sort == module || found.sort == class
}

// pathStart returns the module that a path can start from with no import, if a name is one.
func (w *Walker) pathStart(name string, s *scope) value {
	inner := moduleAround(s)
	switch {
	case name == "self":
		return inner
	case name == "super" && inner.def != nil:
		return moduleAround(inner.def.scope)
	case name == strings.ToLower(name) && len(w.locate(s.file.path, name, "")) > 0:
		return value{sort: module, name: name, from: s}
	}
	return value{}
}

// moduleAround returns the module that a scope is in.
func moduleAround(s *scope) value {
	for inner := s; inner != nil; inner = inner.parent {
		if inner.module != nil {
			return value{sort: module, def: inner.module}
		}
	}
	return value{sort: module, name: "self", from: s}
}

// isExtended reports whether a call of the target's name on a value that has no such
// member means the target, which adds a method to types that are declared elsewhere.
func (r *run) isExtended(object value) bool {
	common := " len is_empty next get iter map into from clone fmt eq cmp hash contains push insert parse read write "
	if !r.function.node.Has(ir.Extends) || strings.Contains(common, " "+r.target.Name+" ") {
		return false
	}
	// An implementation for one type is not that for one of the project's.
	return object.sort != module && (object.def == nil || r.function.node.Def.Owner == "" || len(r.target.Owner) == 1)
}
