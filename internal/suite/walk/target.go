package walk

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"exemplar/internal/suite/ir"
)

// bindTarget finds the target and its type among the project's definitions, and
// makes stand-ins for those that do not exist yet.
func (w *Walker) bindTarget() {
	top := &scope{file: &file{File: &ir.File{}, path: w.target.Path}, static: true}
	standIn := func(kind ir.Kind, name string) *binding {
		return &binding{name: name, scope: top, node: &ir.Node{Kind: kind, Name: name, Flags: ir.Hidden, Def: &ir.Def{}}}
	}
	w.function, w.owner = standIn(ir.Func, w.target.Name), nil
	if len(w.target.Definitions) > 0 {
		w.function.node = w.target.Definitions[0]
	}
	if source := w.fileScope(w.target.Path); source != nil {
		w.function.scope = source
		w.owner = w.findOwner(source, 0)
	}
	if w.owner == nil && w.target.Owner != "" {
		w.owner = standIn(ir.Class, w.target.Owner)
	}
}

// findOwner returns the target's type, which may be nested in another or, where
// methods are declared apart, be in another file.
func (w *Walker) findOwner(s *scope, depth int) *binding {
	if w.target.Owner == "" || depth > maxNesting {
		return nil
	}
	var found *binding
	for _, b := range s.names {
		if !b.node.Is(ir.Class) && !b.node.Is(ir.Module) {
			continue
		}
		if b.name == w.target.Owner && slices.ContainsFunc(b.node.Body, w.isTarget) {
			return b
		}
		if inner := w.findOwner(w.innerScope(b), depth+1); inner != nil && (found == nil || inner.node.Start < found.node.Start) {
			found = inner
		}
	}
	if found != nil && slices.ContainsFunc(found.node.Body, w.isTarget) {
		return found
	}
	b := s.names[w.target.Owner]
	if b == nil && depth == 0 {
		b = w.throughWildcards(s, w.target.Owner)
	}
	if b == nil {
		return found
	}
	if v := w.valueOf(b); v.sort == class || v.sort == function {
		return v.def
	}
	return found
}

func (w *Walker) isTarget(n *ir.Node) bool {
	return n != nil && (n == w.function.node || n.Name == w.function.node.Name && slices.Contains(w.target.Definitions, n))
}

func (w *Walker) isTargetValue(v value) bool { return v.sort == function && w.isTarget(v.def.node) }

func (w *Walker) callsUnsteady(definition *ir.Node) bool {
	for n := range definition.Walk() {
		if n.Is(ir.Call) && slices.Contains(w.dialect.Unsteady, n.LastName()) {
			return true
		}
	}
	return false
}

// isOfOwner reports whether a value is the target's type, a subtype, or an instance of one.
func (w *Walker) isOfOwner(v value) bool {
	return w.owner != nil && v.def != nil && v.sort != module && w.inherits(v.def, w.owner)
}

// unresolved returns the value of a name that the project does not define, as a
// member of in: a module, something missing, or nothing for a bare name. It is
// the target or its type if it is spelled so and may come from the target's file.
func (w *Walker) unresolved(name string, in value) value {
	standard := w.dialect.Standard(in.name) || in.sort == unknown && w.dialect.Standard(name)
	wanted := w.target.Owner
	if wanted == "" {
		wanted = w.target.Name
	}
	switch {
	case name == wanted && (!standard || in.sort == unknown && len(w.target.Definitions) == 0) && w.mayBeSource(in):
		if w.owner != nil {
			return w.valueOf(w.owner)
		}
		return value{sort: function, def: w.function}
	case name == w.target.Name && w.mayPassOn(in):
		return value{sort: function, def: w.function, wrapped: true}
	case standard:
		return value{sort: foreign, name: name}
	case in.sort == unknown:
		return value{sort: missing, name: name}
	}
	return value{sort: missing, name: in.name + "." + name, from: in.from}
}

// mayBeSource reports whether a module that lacks a name may be the target's.
func (w *Walker) mayBeSource(m value) bool {
	if m.sort == unknown {
		return true
	}
	if m.sort == module && m.def == nil && m.from != nil {
		if paths := w.locate(m.from.file.path, m.name, ""); len(paths) > 0 {
			// A new function may yet be passed on by the module that the tests import.
			return len(w.target.Definitions) == 0 || !w.project.Has(w.target.Path)
		}
	}
	if w.target.Path == "" {
		return true
	}
	if len(w.target.Definitions) > 0 && len(w.project.Named(w.dialect.Manifest)) > 0 {
		return false
	}
	if w.dialect.ImplicitSelf && m.sort == module && w.project.Has(w.target.Path) {
		return false // a class says which package it is in, so it would have been found
	}
	folders := words(strings.TrimSuffix(w.target.Path, path.Ext(w.target.Path)))
	relative := strings.HasPrefix(m.name, ".") || strings.HasPrefix(m.name, "@/") || strings.HasPrefix(m.name, "~")
	names := words(m.name)
	if w.isMemberOfProject(m) {
		return slices.Contains(folders, names[len(names)-1])
	}
	return relative || len(names) == 0 || slices.Contains(folders, names[0]) || slices.Contains(folders, names[len(names)-1]) ||
		len(w.target.Definitions) == 0 || !strings.Contains(w.target.Path, "/")
}

// isMemberOfProject reports whether something missing was asked of a module that is
// among the files. It is then some object, unless it is a module that is yet to be written.
func (w *Walker) isMemberOfProject(m value) bool {
	at := strings.LastIndex(m.name, ".")
	return m.sort == missing && m.from != nil && at > 0 && len(words(m.name)) > 0 && len(w.locate(m.from.file.path, m.name[:at], "")) > 0
}

// mayPassOn reports whether a module is a package around the target that may export
// it at run time, as one that loads its members lazily does.
func (w *Walker) mayPassOn(m value) bool {
	if m.sort != module || m.from == nil || w.owner != nil || !w.dialect.FunctionScoped {
		return false
	}
	paths := w.locate(m.from.file.path, m.name, "")
	if len(paths) == 0 || path.Base(paths[0]) != "__init__"+path.Ext(w.target.Path) {
		return false
	}
	return strings.HasPrefix(w.target.Path, path.Dir(paths[0])+"/") && !w.hasNamesake()
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// mayBeTarget reports whether a member that is named as the target is, on an object
// of unknown type, is likely to be it. Such a test is only ever shown whole.
func (r *run) mayBeTarget(s *scope) bool {
	if r.owner == nil {
		return len(r.target.Definitions) == 0 && r.lookup(s, &ir.Node{Name: r.target.Name}, use{}) == nil
	}
	name := strings.Trim(r.target.Name, "_")
	compound := strings.Contains(name, "_") || strings.ContainsFunc(name[min(1, len(name)):], unicode.IsUpper)
	return r.sawOwner || !r.sawRival && (compound && HasWord(s.file.Text, r.target.Owner) || r.isOwnersTest())
}

// testAffixes is what a file of tests adds to the name of what it tests.
var testAffixes = regexp.MustCompile(`^[Tt]est_?|[._]?([Tt]ests?|TestCase|spec)$|_`)

// isOwnersTest reports whether the running test's file is named for the target's type, and uses it.
func (r *run) isOwnersTest() bool {
	if r.rowScope == nil {
		return false
	}
	f := r.rowScope.file
	subject := testAffixes.ReplaceAllString(strings.TrimSuffix(path.Base(f.path), path.Ext(f.path)), "")
	return strings.EqualFold(subject, r.target.Owner) && HasWord(f.Text, r.target.Owner)
}
