package walk

import "exemplar/internal/suite/ir"

// A static scope's statements are not run. Those that may alter one of its variables
// are kept with it, and it is then shown by name, after them.

// noteStatement records what a call or a loop that stands as a statement may alter.
func (s *scope) noteStatement(statement *ir.Node) {
	var changed []*ir.Node
	sources := map[string]*ir.Node{}
	for n := range statement.Walk() {
		switch {
		case n.Is(ir.Test) || n.Is(ir.Group):
			return
		case n.Is(ir.Call) && n.Kid(0).Is(ir.Member), n.Is(ir.Assign) && (!n.Kid(0).Is(ir.Name) || n.Has(ir.Updates)):
			changed = append(changed, n.Kid(0))
		case n.Is(ir.Loop):
			for _, name := range patternNames(n.Kid(0), nil) {
				sources[name] = n.Kid(1)
				changed = append(changed, &ir.Node{Kind: ir.Name, Name: name})
			}
		}
	}
	if statement.Is(ir.Call) && !statement.Has(ir.MayDeclare) {
		for i, argument := range statement.Kids {
			if i > 0 && argument.Is(ir.Name) {
				changed = append(changed, argument)
			}
		}
	}
	for _, part := range changed {
		s.noteChange(part, statement)
		if name := part.Root().LastName(); sources[name] != nil && !part.Is(ir.Name) {
			for n := range sources[name].Walk() {
				s.noteChange(n, statement)
			}
			delete(sources, name)
		}
	}
}

// noteChange records that a statement alters the variable that changed starts from,
// and any other that holds the same object.
func (s *scope) noteChange(changed, statement *ir.Node) {
	for range maxNesting {
		root := changed.Root()
		b := s.names[root.LastName()]
		if !root.Is(ir.Name) || b == nil || !b.node.Is(ir.Assign) || len(b.changes) > 0 && b.changes[len(b.changes)-1] == statement {
			return
		}
		b.changes, b.vague = append(b.changes, statement), true
		if changed = b.node.Kid(1); !changed.Is(ir.Name) && !changed.Is(ir.Member) && !changed.Is(ir.Index) {
			return
		}
	}
}
