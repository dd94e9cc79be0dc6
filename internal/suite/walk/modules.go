package walk

import (
	"path"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// defaultExport is the name of what a module is as a value, where it has one.
const defaultExport = "default"

type location struct{ from, module, member string }

func (w *Walker) locate(from, module, member string) []string {
	key := location{path.Dir(from), module, member}
	if w.dialect.NestsModules {
		key.from = from // a Rust file is itself a module that paths start from
	}
	paths, known := w.located[key]
	if !known {
		paths = w.adapter.Locate(w.project, from, module, member)
		if at := slices.Index(paths, w.target.Path); at > 0 && member == w.target.Name {
			// Files for other platforms may define the same name.
			paths = slices.Concat(paths[at:], paths[:at])
		}
		w.located[key] = paths
	}
	return paths
}

// moduleOf returns the module that an Import names.
func (w *Walker) moduleOf(n *ir.Node, s *scope) value {
	if w.dialect.NestsModules && !n.Has(ir.Declares) {
		if found, ok := w.followPath(n, s); ok {
			return found
		}
	}
	return value{sort: module, name: n.Def.Module, from: s}
}

// importValue returns what an Import binds.
func (w *Walker) importValue(n *ir.Node, s *scope) value {
	imported := w.moduleOf(n, s)
	if n.Def.Member == "" {
		if whole := w.wholeHelper(n, s); whole != nil {
			return w.valueOf(whole)
		}
		return imported
	}
	outer, inner, nested := strings.Cut(n.Def.Member, ".")
	found, _ := w.moduleMember(imported, outer, use{called: w.dialect.NestsModules})
	for name := range strings.SplitSeq(inner, ".") {
		if nested {
			found, _ = w.member(found, name, use{called: !startsUpper(name)})
		}
	}
	if n.Def.Member == defaultExport && found.sort == missing {
		if len(w.locate(s.file.path, n.Def.Module, "")) > 0 {
			return imported
		}
		return w.unresolved(n.Name, imported)
	}
	return found
}

// wholeHelper returns what a module of test code is as a value, such as a table, or nil.
func (w *Walker) wholeHelper(n *ir.Node, s *scope) *binding {
	if !n.Has(ir.Whole) {
		return nil
	}
	paths := w.locate(s.file.path, n.Def.Module, "")
	if len(paths) != 1 || !w.project.IsTestCode(paths[0]) {
		return nil
	}
	return w.ownName(w.fileScope(paths[0]), defaultExport)
}

// moduleMember returns a module's member, and its binding if the project has one.
func (w *Walker) moduleMember(m value, name string, how use) (value, *binding) {
	if m.def == nil && m.from == nil {
		return value{}, nil // all that is known is that it is some module
	}
	// A package that imports a module of its own finds that very import under the name.
	if b := w.exported(m, name, false).choose(how); b != nil && (!b.busy || !b.node.Is(ir.Import)) {
		return w.valueOf(b), b
	}
	if m.def != nil && name == "super" && w.dialect.NestsModules {
		return moduleAround(m.def.scope), nil
	}
	if m.def == nil && w.dialect.Separator != "" {
		inner := m.name + w.dialect.Separator + name
		if strings.HasSuffix(m.name, w.dialect.Separator) {
			inner = m.name + name
		}
		if len(w.locate(m.from.file.path, inner, "")) > 0 {
			return value{sort: module, name: inner, from: m.from}, nil
		}
	}
	if whole := w.asValue(m); whole.sort != module && name != defaultExport {
		if found, b := w.member(whole, name, how); found.sort != unknown && found.sort != foreign {
			return found, b
		}
	}
	return w.unresolved(name, m), nil
}

// asValue returns what a module exports as a whole, or else the value itself.
func (w *Walker) asValue(v value) value {
	if v.sort != module || w.dialect.Separator != "" {
		return v
	}
	b := w.exported(v, defaultExport, false)
	if b == nil || b.busy {
		return v
	}
	whole := w.valueOf(b)
	b.busy = true
	defer func() { b.busy = false }()
	return w.asValue(whole)
}

// exported returns a module's definition of a name, or nil. It reads as few files
// as it can: where there is a choice, none that does not spell the name.
func (w *Walker) exported(m value, name string, wildcard bool) *binding {
	if m.def != nil {
		return w.ownName(w.innerScope(m.def), name)
	}
	if m.from == nil {
		return nil
	}
	paths := w.locate(m.from.file.path, m.name, name)
	for _, path := range paths {
		passesOn := w.dialect.Wildcard != "" && strings.Contains(w.project.Text(path), w.dialect.Wildcard)
		if (wildcard || len(paths) > 1) && !passesOn && !HasWord(w.project.Text(path), name) {
			continue
		}
		if wildcard && w.withholds(w.fileScope(path), name) {
			continue
		}
		if b := w.ownName(w.fileScope(path), name); b != nil {
			return b
		}
	}
	return nil
}

// withholds reports whether a module lists its exports, and a name is not among them.
func (w *Walker) withholds(s *scope, name string) bool {
	if s == nil {
		return false
	}
	list := s.names[w.dialect.Exports]
	if list == nil || list.vague || !list.node.Kid(1).Is(ir.List) {
		return false
	}
	return !slices.ContainsFunc(list.node.Kid(1).Kids, func(n *ir.Node) bool { return !n.Has(ir.Plain) || n.Name == name })
}

// ownName returns what a module's scope offers to other files under a name.
func (w *Walker) ownName(s *scope, name string) *binding {
	if s == nil {
		return nil
	}
	b := s.names[name]
	if w.dialect.Wildcard == "" {
		if b != nil && b.node.Is(ir.Import) {
			return nil
		}
		return b
	}
	if b == nil && name != defaultExport {
		return w.throughWildcards(s, name)
	}
	return b
}

func (w *Walker) throughWildcards(s *scope, name string) *binding {
	if len(s.wildcards) == 0 {
		return nil
	}
	found, known := s.imported[name]
	if known {
		return found
	}
	if s.imported == nil {
		s.imported = map[string]*binding{}
	}
	s.imported[name] = nil // ends a cycle of imports
	for _, wildcard := range slices.Backward(s.wildcards) {
		switch from := w.importValue(wildcard, s); from.sort {
		case module:
			found = w.exported(from, name, true)
		case class:
			found = w.classMember(from.def, name, use{called: true})
		default:
		}
		if found != nil {
			break
		}
	}
	s.imported[name] = found
	return found
}

// innerScope returns the scope of the body of a class or of a module in a file.
func (w *Walker) innerScope(b *binding) *scope {
	if b.inner == nil {
		b.inner = b.scope.child()
		b.inner.testCode = b.inner.testCode || b.node.Has(ir.TestCode)
		if b.node.Is(ir.Module) {
			b.inner.module = b
		}
		if b.node.Is(ir.Class) {
			b.inner.class, b.inner.self = b, value{sort: instance, def: b}
		}
		b.inner.declare(b.node.Body)
	}
	return b.inner
}

// HasWord reports whether a text has a word, other than as part of a longer name.
func HasWord(text, word string) bool {
	for start := 0; word != ""; {
		at := strings.Index(text[start:], word)
		if at < 0 {
			return false
		}
		at += start
		start = at + len(word)
		if (at == 0 || !isWordByte(text[at-1])) && (start == len(text) || !isWordByte(text[start])) {
			return true
		}
	}
	return false
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
