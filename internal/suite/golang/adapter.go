// Package golang is the adapter for Go: package testing, testify and Ginkgo.
package golang

import (
	"context"
	"path"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// Adapter reads Go.
type Adapter struct{}

// Dialect returns the facts of Go.
func (Adapter) Dialect() *ir.Dialect {
	return &ir.Dialect{
		Language: lang.Go, Manifest: "go.mod", Standard: isStandard, ErrorType: "error", Zero: zero, Convert: convert,
		Pure: strings.Fields(`len cap string min max String GoString Error Len Sprint Sprintf Sprintln Equal Compare Cmp
			IsZero IsNaN Contains HasPrefix HasSuffix Join Clone Log Logf`),
		Harmless: strings.Fields("fmt.Print fmt.Printf fmt.Println log.Print log.Printf log.Println print println"),
		Same:     strings.Fields("append Clone Sorted Collect"),
		Elision:  "/* rows */", Bind: "%s = %s",
	}
}

// basicTypes are the predeclared types, less the interfaces.
const basicTypes = " bool string byte rune int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64 complex128 "

// standardNames are the predeclared names, and the first elements of the library's import paths.
const standardNames = basicTypes + "any error append cap clear close complex copy delete imag len make max min new panic print println real recover" +
	" archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go hash html image" +
	" index io iter log maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text time" +
	" unicode unique unsafe "

func isStandard(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return listed(standardNames, first)
}

// listed reports whether a name is in a list that has a space on each side of each.
func listed(list, name string) bool { return name != "" && strings.Contains(list, " "+name+" ") }

// Role tells test files as the go command does.
func (Adapter) Role(name string) ir.Role {
	switch {
	case path.Ext(name) != ".go":
		return ir.Foreign
	case strings.HasSuffix(name, "_test.go") && !slices.Contains(strings.Split(name, "/"), "testdata"):
		return ir.Tests
	}
	return ir.Source
}

// Lower parses a Go file.
func (Adapter) Lower(ctx context.Context, parser *syntax.Parser, name, text string) (*ir.File, error) {
	tree, err := parser.Parse(ctx, syntax.Go, text)
	if err != nil {
		return nil, err
	}
	l := &lowerer{
		file: ir.NewFile(text, tree, nil), tree: tree,
		types: map[string]*syntax.Node{}, imports: map[string]string{}, handles: map[string]bool{}, checkers: map[string]bool{},
		mocks:    map[string]bool{},
		hasTests: path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains(text, `"testing"`),
	}
	own := packagePrefix
	if !strings.HasSuffix(name, "_test.go") && path.Ext(name) == ".go" {
		own = buildPrefix
	}
	// A file sees the names of its package as if it had imported them all.
	l.file.Body = append(l.file.Body, &ir.Node{Kind: ir.Import, Name: "*", Def: &ir.Def{Module: own + packageName(text)}})
	l.file.Body = append(l.file.Body, l.declarations(tree.Root)...)
	if l.hasTests {
		l.constrain(name)
		l.attachInits()
	}
	return l.file, nil
}

// lowerer lowers one file.
type lowerer struct {
	file *ir.File
	tree *syntax.Tree
	// hasTests is false for a file whose functions' bodies nothing will follow.
	hasTests bool
	// types holds the types that the file has declared, and imports the path of each package's name.
	types   map[string]*syntax.Node
	imports map[string]string

	// receiver names that of the method at hand.
	receiver string
	// handles holds the variables of a type such as *testing.T, and checkers those
	// that have testify's assertions as methods.
	handles, checkers map[string]bool
	// mocks holds those with an object that the test made itself.
	mocks map[string]bool
}
