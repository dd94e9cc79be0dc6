// Package script is the adapter for JavaScript and TypeScript: jest, vitest, mocha,
// jasmine, node:test, ava, tape and the runners that look like them.
package script

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// inlineTests marks a source file that holds its own tests.
const inlineTests = "import.meta.vitest"

// Adapter reads JavaScript and TypeScript, which are tested together.
type Adapter struct{}

// Dialect returns the facts of the two languages.
func (Adapter) Dialect() *ir.Dialect {
	return &ir.Dialect{
		Language:    lang.TypeScript,
		InlineMarks: []string{inlineTests},
		Wildcard:    "export *", Exports: exportList, Standard: isStandard,
		Implicit: map[string][]string{"String": {"toString"}, "stringify": {"toJSON"}, "Number": {"valueOf"}},
		Pure: strings.Fields(`String Number Boolean stringify isArray keys values entries from freeze structuredClone log
			slice concat join includes indexOf toString toISOString getTime map filter`),
		Harmless: strings.Fields("console.log console.info console.debug console.warn console.error"),
		Same:     strings.Fields("slice concat filter sort reverse freeze structuredClone"),
		Element:  strings.Fields("at find pop shift"),
		Elision:  "/* rows */", Bind: "const %s = %s;", Absent: "undefined",
	}
}

// standardNames are the globals, and the modules of Node.js and of test runners.
const standardNames = " Array ArrayBuffer BigInt Boolean Buffer DataView Date Error Float32Array Float64Array Function Int8Array" +
	" Int16Array Int32Array Intl JSON Map Math Number Object Promise Proxy RangeError Reflect RegExp Set String Symbol TextDecoder" +
	" TextEncoder TypeError URL URLSearchParams Uint8Array Uint16Array Uint32Array WeakMap WeakSet console decodeURI" +
	" decodeURIComponent encodeURI encodeURIComponent escape isFinite isNaN parseFloat parseInt process setTimeout structuredClone" +
	" unescape string number boolean bigint expect jest vi sinon" +
	" buffer child_process crypto events fs http https net os path querystring stream url util vm zlib "

func isStandard(name string) bool {
	return strings.HasPrefix(name, "node:") || isFramework(name) || name != "" && strings.Contains(standardNames, " "+name+" ")
}

// isFramework reports whether a module is a test runner or a library of assertions.
func isFramework(module string) bool {
	const frameworks = " assert assert/strict test vitest @jest/globals bun:test mocha chai should expect expect.js ava tape tap uvu" +
		" uvu/assert qunit power-assert tape-promise/tape fresh-tape @playwright/test @std/assert "
	return module != "test" && module != "" && strings.Contains(frameworks, " "+strings.TrimPrefix(module, "node:")+" ")
}

var (
	testName    = regexp.MustCompile(`(?i)(^|[._-])(test|spec)s?$|^test[._-]|[a-z](?-i:Test|Spec)$`)
	notRun      = regexp.MustCompile(`\.(d|test-d|spec-d|bench|stories)$`)
	testFolders = regexp.MustCompile(`(^|/)(tests?|__tests?__|specs?|__specs__)(/|$)`)
	helpers     = regexp.MustCompile(`(?i)(^|/)(__mocks__|__fixtures__|test[_-]?(utils?|helpers?))(/|$)`)
)

// Role tells test files by the names and folders that runners look in.
func (Adapter) Role(name string) ir.Role {
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case !slices.Contains(extensions(), path.Ext(name)):
		return ir.Foreign
	case notRun.MatchString(stem):
		return ir.Source
	case testName.MatchString(path.Base(stem)) || testFolders.MatchString(path.Dir(name)):
		return ir.Tests
	case helpers.MatchString(stem):
		return ir.Support
	}
	return ir.Source
}

// Lower parses a file.
func (a Adapter) Lower(ctx context.Context, parser *syntax.Parser, name, text string) (*ir.File, error) {
	grammar := syntax.TSX
	if slices.Contains([]string{".ts", ".mts", ".cts"}, path.Ext(name)) {
		grammar = syntax.TypeScript
	}
	tree, err := parser.Parse(ctx, grammar, text)
	if err != nil {
		return nil, err
	}
	l := &lowerer{
		file: ir.NewFile(text, tree, nil), tree: tree, moduleName: moduleName(name), isSource: a.Role(name) == ir.Source,
		imported: map[string]*ir.Def{}, reassigned: map[string]bool{}, exports: map[string]bool{"exports": true, "module.exports": true},
	}
	l.mayTest = !l.isSource || strings.Contains(text, inlineTests) || strings.Contains(text, "expect(") || strings.Contains(text, "assert")
	l.file.Body = l.module(tree.Root)
	return l.file, nil
}

var wordBreak = regexp.MustCompile(`[^\pL\d_$]+.?`)

// moduleName returns the name that an export with none goes by: its file's, in camel case.
func moduleName(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	if folder := path.Base(path.Dir(name)); stem == "index" && !slices.Contains([]string{".", "..", "src", "lib"}, folder) {
		stem = folder
	}
	return wordBreak.ReplaceAllStringFunc(stem, func(gap string) string { return strings.ToUpper(strings.Trim(gap, "-. ")) })
}

// lowerer lowers one file.
type lowerer struct {
	file *ir.File
	tree *syntax.Tree
	// moduleName names a default export that has no name.
	moduleName string
	// isSource is true for the project's own code, as against its tests.
	// mayTest is true if it may hold tests all the same.
	isSource, mayTest bool
	// imported holds the imports so far, and exports the spellings of CommonJS's exports object.
	imported map[string]*ir.Def
	exports  map[string]bool
	// offered holds a String for each name that the module's export statements give.
	offered []*ir.Node
	// reassigned holds the variables that are given another value, or whose object a function changes.
	reassigned map[string]bool
	place
}

// place is where in a file a statement is.
type place struct {
	// running is true inside a test or a function, and false where tests are declared.
	running bool
	// inCallback is true directly inside a forEach's callback, where a return ends one round.
	inCallback bool
	// handles are the names of the objects that the runner gives the enclosing tests.
	handles []string
	// vars holds the names that var has declared so far in the function.
	vars []string
}

// within calls do at another place.
func (l *lowerer) within(inner place, do func()) {
	outer := l.place
	l.place = inner
	do()
	l.place = outer
}
