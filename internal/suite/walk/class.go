package walk

import (
	"slices"

	"exemplar/internal/suite/ir"
)

// basesOf returns the classes that a class inherits from.
func (w *Walker) basesOf(c *binding) []value {
	if c.bases == nil && c.node.Def != nil {
		c.bases = []value{} // ends a cycle
		var bases []value
		for _, base := range c.node.Def.Bases {
			bases = append(bases, w.typeValue(base, c.scope))
		}
		c.bases = append(c.bases, bases...)
	}
	return c.bases
}

// lineage returns a class and those that it inherits from, each before its bases.
func (w *Walker) lineage(c *binding) []*binding {
	var order []*binding
	var visit func(*binding, int)
	seen := map[*binding]bool{}
	visit = func(c *binding, depth int) {
		if c == nil || seen[c] || depth > maxNesting {
			return
		}
		seen[c] = true
		for _, base := range slices.Backward(w.basesOf(c)) {
			visit(base.def, depth+1)
		}
		order = append(order, c)
	}
	visit(c, 0)
	slices.Reverse(order)
	return order
}

func (w *Walker) inherits(c, base *binding) bool {
	if c.node == base.node {
		return true
	}
	return len(w.basesOf(c)) > 0 && slices.ContainsFunc(w.lineage(c), func(b *binding) bool { return b.node == base.node })
}

// classMember returns a member of a class or of one that it inherits from, or nil.
func (w *Walker) classMember(c *binding, name string, how use) *binding {
	var misfit *binding
	for _, owner := range w.lineage(c) {
		for _, b := range w.ownMembers(owner, name) {
			if b = b.choose(how); b.fit(how) > 0 || w.dialect.FunctionScoped {
				return b
			} else if misfit == nil {
				misfit = b
			}
		}
		if name == w.target.Name && w.owner != nil && owner.node == w.owner.node && misfit == nil {
			return w.function
		}
	}
	return misfit
}

// ownMembers returns a class's definitions of a name, in its body and outside it.
func (w *Walker) ownMembers(c *binding, name string) []*binding {
	var found []*binding
	if c.node.Is(ir.Class) {
		if b := w.innerScope(c).names[name]; b != nil {
			found = append(found, b)
		}
	}
	for _, b := range w.methodsApart(c) {
		if b.name == name {
			found = append(found, b)
		}
	}
	return found
}

// methodsApart returns the methods that are declared outside a type: in its scope,
// elsewhere in its package, or beside the target.
func (w *Walker) methodsApart(c *binding) []*binding {
	if c.methods != nil || c.name == "" {
		return c.methods
	}
	homes := []*scope{c.scope}
	if w.owner != nil && c.node == w.owner.node {
		homes = append(homes, w.function.scope)
	}
	for _, wildcard := range c.scope.wildcards {
		if w.dialect.Wildcard != "" || w.dialect.ImplicitSelf {
			break
		}
		for _, path := range w.locate(c.scope.file.path, wildcard.Def.Module, "") {
			if HasWord(w.project.Text(path), c.name) {
				homes = append(homes, w.fileScope(path))
			}
		}
	}
	c.methods = []*binding{}
	for i, home := range homes {
		if home != nil && slices.Index(homes, home) == i {
			c.methods = append(c.methods, home.methods[c.name]...)
		}
	}
	return c.methods
}

// member returns the value of a member of something, and its binding if it has one.
func (w *Walker) member(of value, name string, how use) (value, *binding) {
	if field := w.field(of, name); field != nil {
		return field.value, nil
	}
	switch of.sort {
	case module:
		return w.moduleMember(of, name, how)
	case missing:
		return w.unresolved(name, of), nil
	case foreign:
		return value{sort: foreign, name: name}, nil
	case class, instance, function:
		if of.def == nil {
			break
		}
		if b := w.classMember(of.def, name, how); b != nil {
			found := w.valueOf(b)
			if found.sort == function {
				found.self = &of
			}
			return found, b
		}
	default:
	}
	return value{}, nil
}
