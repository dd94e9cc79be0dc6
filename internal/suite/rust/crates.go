package rust

import (
	"path"
	"regexp"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// Locate follows a path of modules from crate, self, super or a crate's name.
func (Adapter) Locate(project ir.Project, from, module, _ string) []string {
	file := from
	for i, segment := range strings.Split(module, "::") {
		switch {
		case segment == "self":
		case segment == "super":
			file = parent(project, file)
		case segment == "crate":
			file = crateRoot(project, from)
		case i == 0:
			file = library(project, from, segment)
		default:
			file = child(project, file, segment)
		}
		if file == "" {
			return nil
		}
	}
	return []string{file}
}

func firstFile(project ir.Project, candidates ...string) string {
	for _, candidate := range candidates {
		if project.Has(path.Clean(candidate)) {
			return path.Clean(candidate)
		}
	}
	return ""
}

// child returns the file of a module that another declares. A name may be a #[path].
func child(project ir.Project, file, name string) string {
	folder := path.Dir(file)
	if strings.HasSuffix(name, ".rs") {
		return firstFile(project, folder+"/"+name)
	}
	own := strings.TrimSuffix(file, ".rs")
	found := firstFile(project, own+"/"+name+".rs", own+"/"+name+"/mod.rs")
	if found == "" && (path.Base(file) == "mod.rs" || crateRoot(project, file) == file) {
		found = firstFile(project, folder+"/"+name+".rs", folder+"/"+name+"/mod.rs")
	}
	return found
}

func parent(project ir.Project, file string) string {
	folder := path.Dir(file)
	if path.Base(file) == "mod.rs" {
		folder = path.Dir(folder)
	}
	return firstFile(project, folder+"/mod.rs", folder+".rs", folder+"/lib.rs", folder+"/main.rs")
}

// crateRoot returns the file at the top of the crate that a file is part of.
func crateRoot(project ir.Project, file string) string {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if root := firstFile(project, folder+"/lib.rs", folder+"/main.rs"); root != "" && path.Base(file) != "main.rs" {
			return root
		}
		isTarget := listed(" tests examples benches bin ", path.Base(folder)) && path.Base(path.Dir(folder)) != "src"
		if isTarget || path.Base(file) == "main.rs" || project.Has(path.Join(folder, "Cargo.toml")) || path.Base(folder) == ".." || folder == path.Dir(folder) {
			return file
		}
	}
}

var (
	manifestTable = regexp.MustCompile(`(?m)^\[(package|lib)\][^\n]*\n((?:[^\[\n][^\n]*\n?|\n)*)`)
	manifestEntry = regexp.MustCompile(`(?m)^\s*(name|path)\s*=\s*["']([^"']*)`)
)

// library returns the root of the project's crate of a name.
func library(project ir.Project, from, name string) string {
	if isStandard(name) {
		return ""
	}
	manifests := project.Named("Cargo.toml")
	for _, manifest := range manifests {
		entries := map[string]string{"lib path": "src/lib.rs"}
		for _, table := range manifestTable.FindAllStringSubmatch(project.Text(manifest), -1) {
			for _, entry := range manifestEntry.FindAllStringSubmatch(table[2], -1) {
				entries[table[1]+" "+entry[1]] = entry[2]
			}
		}
		if entries["lib name"] == name || strings.ReplaceAll(entries["package name"], "-", "_") == name {
			return firstFile(project, path.Dir(manifest)+"/"+entries["lib path"])
		}
	}
	// In the 2015 edition a path starts at the top of the crate.
	if module := child(project, crateRoot(project, from), name); module != "" {
		return module
	}
	if roots := project.Named("lib.rs"); len(manifests) == 0 && len(roots) == 1 && crateRoot(project, from) != roots[0] {
		return roots[0]
	}
	return ""
}

// uses lowers a tree of a use declaration, with an Import for each name that it binds.
func uses(tree *syntax.Node, prefix []string) []*ir.Node {
	extend := func(n *syntax.Node) []string {
		segments := strings.FieldsFunc(n.Source(), func(r rune) bool { return r == ':' || r <= ' ' })
		return append(prefix[:len(prefix):len(prefix)], segments...)
	}
	var segments []string
	var name, suffix string
	switch {
	case tree.Is("scoped_use_list"):
		return uses(tree.Field("list"), extend(tree.Field("path")))
	case tree.Is("use_list"):
		var all []*ir.Node
		for _, branch := range tree.Children {
			all = append(all, uses(branch, prefix)...)
		}
		return all
	case tree.Is("use_wildcard"):
		segments, name = append(extend(tree.Child(0)), "*"), "*"
	case tree.Is("use_as_clause"):
		segments, name = extend(tree.Field("path")), tree.Field("alias").Source()
		suffix = " as " + name
	default:
		segments = extend(tree)
	}
	if len(segments) > 1 && segments[len(segments)-1] == "self" {
		segments = segments[:len(segments)-1]
	}
	if len(segments) == 0 {
		return nil
	}
	last := len(segments) - 1
	node := ir.At(tree, ir.Import).Called(name)
	node.Def = &ir.Def{Module: segments[0]}
	if name == "" {
		node.Name = segments[last]
	}
	if last > 0 {
		node.Def.Module, node.Def.Member = strings.Join(segments[:last], "::"), strings.TrimPrefix(segments[last], "*")
	}
	if suffix != "" || !listed(" crate self super ", segments[0]) {
		node.Def.Statement = "use " + strings.Join(segments, "::") + suffix + ";"
	}
	return []*ir.Node{node}
}
