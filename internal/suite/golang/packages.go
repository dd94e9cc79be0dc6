package golang

import (
	"go/build"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

// A file's own package is a module with one of these before its name. No import
// path has a space. Only test files see what other test files declare.
const (
	packagePrefix = "package "
	buildPrefix   = "build "
)

// Locate returns the files of a package: the importing file's own, or the one that
// a go.mod puts at an import path.
func (Adapter) Locate(project ir.Project, from, module, member string) []string {
	prefix, name, own := strings.Cut(module, " ")
	folder, found := path.Dir(from), true
	if !own {
		folder, found = packageFolder(project, from, module)
	}
	if !found {
		return nil
	}
	// What export_test.go declares is there for the tests in its own folder.
	withTests := folder == path.Dir(from) && prefix+" " != buildPrefix
	return slices.DeleteFunc(slices.Clone(project.Folder(folder)), func(file string) bool {
		if path.Ext(file) != ".go" || !withTests && strings.HasSuffix(file, "_test.go") || !mayDeclare(project.Text(file), member) {
			return true
		}
		declared := packageName(project.Text(file))
		if own {
			return declared != name && declared != "" && name != ""
		}
		return strings.HasSuffix(declared, "_test") || declared == "main"
	})
}

var moduleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// packageFolder returns the folder of an import path.
func packageFolder(project ir.Project, from, importPath string) (folder string, found bool) {
	longest, governed := -1, false
	for _, manifest := range project.Named("go.mod") {
		match := moduleLine.FindStringSubmatch(project.Text(manifest))
		if match == nil {
			continue
		}
		root, prefix := path.Dir(manifest), match[1]+"/"
		holdsFile := root == "." || strings.HasPrefix(from, root+"/")
		governed = governed || holdsFile
		if match[1] == "std" {
			prefix = ""
		}
		rest, inside := strings.CutPrefix(importPath+"/", prefix)
		if inside && (len(prefix) > longest || len(prefix) == longest && holdsFile) && len(project.Folder(path.Join(root, rest))) > 0 {
			folder, longest = path.Join(root, rest), len(prefix)
		}
	}
	if longest >= 0 || governed {
		return folder, longest >= 0
	}
	// With no go.mod, an external test is beside its package, and a folder ends its path.
	if packageName(project.Text(from)) == importName(importPath)+"_test" {
		return path.Dir(from), true
	}
	for rest, more := importPath, !isStandard(importPath); more; _, rest, more = strings.Cut(rest, "/") {
		if len(project.Folder(rest)) > 0 {
			return rest, true
		}
	}
	return "", false
}

// packageName returns the name in a file's package clause, or "".
func packageName(text string) string {
	// The clause is nearly always near the top, and the scanner needs a copy of its text.
	for size := 1 << 10; ; size *= 16 {
		head := []byte(text[:min(size, len(text))])
		file := token.NewFileSet().AddFile("", -1, len(head))
		var s scanner.Scanner
		s.Init(file, head, nil, 0)
		_, first, _ := s.Scan()
		_, _, name := s.Scan()
		if at, _, _ := s.Scan(); file.Offset(at) == len(head) && size < len(text) {
			continue
		}
		if first != token.PACKAGE {
			return ""
		}
		return name
	}
}

// maxDeclarationLead bounds the text before a name on the line that declares it.
const maxDeclarationLead = 200

// mayDeclare reports whether a name stands in a text where a declaration would put it.
// It spares the parsing of files that only use the name.
func mayDeclare(text, name string) bool {
	for end := 0; name != ""; {
		at := strings.Index(text[end:], name)
		if at < 0 {
			return false
		}
		at += end
		end = at + len(name)
		if end < len(text) && !strings.ContainsRune(" \t\n([,;", rune(text[end])) {
			continue
		}
		lead := text[max(0, at-maxDeclarationLead):at]
		lead = strings.TrimSpace(lead[strings.LastIndexAny(lead, "\n;")+1:])
		keyword, rest, _ := strings.Cut(lead, " ")
		inList := strings.HasSuffix(lead, ",") && !strings.ContainsAny(lead, `(={"`)
		inGroup := (lead == "" || inList) && !strings.HasPrefix(text[end:], "(") && !strings.HasPrefix(text[end:], " :=")
		if inGroup || listed(" func type var const ", keyword) && (rest == "" || rest == "(") {
			return true
		}
	}
	return true
}

var (
	majorVersion = regexp.MustCompile(`[./]v\d+$`)
	goAffix      = regexp.MustCompile(`^go[-.]|[-.]go$`)
)

// importName returns the name that the package at a path has by convention.
func importName(importPath string) string {
	name := goAffix.ReplaceAllString(path.Base(majorVersion.ReplaceAllString(importPath, "")), "")
	return strings.ReplaceAll(name, "-", "")
}

// constraintName is what a test calls its file's build constraint, to have it as set-up.
const constraintName = "go:build"

var (
	buildLine = regexp.MustCompile(`(?m)^//(?:go:build| \+build) (.*)$`)
	disabled  = regexp.MustCompile(`^(ignore|never|none|skip|disabled?)\b`)
)

// constrain marks the tests of a file that a plain go test leaves out. What they say
// may hold only on their platform, so they are kept whole, under their constraint.
func (l *lowerer) constrain(name string) {
	text := l.file.Text
	if clause := l.tree.Root.Field("Name"); clause != nil {
		text = text[:clause.End()]
	}
	plain := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true, ReleaseTags: build.Default.ReleaseTags}
	plain.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	built, err := plain.MatchFile("", path.Base(name))
	if built || err != nil || path.Ext(name) != ".go" {
		return
	}
	stem := strings.TrimSuffix(path.Base(name), "_test.go")
	constraint := stem[strings.LastIndex(stem, "_")+1:]
	if match := buildLine.FindStringSubmatch(text); match != nil {
		constraint = strings.TrimSpace(match[1])
	}
	for _, n := range l.file.Body {
		if !n.Is(ir.Test) && !n.Is(ir.Group) {
			continue
		}
		if disabled.MatchString(constraint) || strings.HasPrefix(stem, "_") {
			n.Def.Skip = "is in a file that is never built"
		}
		for inner := range n.Walk() {
			if inner.Is(ir.Test) {
				inner.Flags |= ir.Altered
				inner.Def.Uses = append(inner.Def.Uses, &ir.Node{Kind: ir.Name, Name: constraintName})
			}
		}
	}
	l.file.Body = append(l.file.Body, &ir.Node{Kind: ir.Import, Name: constraintName, Def: &ir.Def{Module: constraintName, Statement: "//go:build " + constraint}})
}
