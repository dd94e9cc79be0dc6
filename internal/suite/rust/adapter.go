// Package rust is the adapter for Rust: #[test], doc tests, rstest and test_case.
package rust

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

// Adapter reads Rust.
type Adapter struct{}

// Dialect returns the facts of Rust.
func (Adapter) Dialect() *ir.Dialect {
	return &ir.Dialect{
		Language:    lang.Rust,
		InlineMarks: []string{"test", "```", "~~~"},
		Separator:   "::", Wildcard: "*", Manifest: "Cargo.toml", Standard: isStandard, NestsModules: true,
		Implicit: traitMethods(),
		Pure: strings.Fields(`len is_empty is_ok is_err is_some is_none unwrap unwrap_err expect clone to_string to_owned to_vec
			as_ref as_str as_bytes as_slice as_deref iter contains starts_with ends_with abs format! matches! Some Ok Err`),
		Same: strings.Fields(`Some Ok Box::new Rc::new Arc::new Mutex::new RefCell::new unwrap expect unwrap_or unwrap_or_else unwrap_or_default
			ok ok_or map_err clone cloned copied to_owned to_vec as_ref as_mut borrow borrow_mut lock iter iter_mut into_iter rev by_ref`),
		Element: strings.Fields("next next_back first last get get_mut pop nth find min max"),
		Elision: "/* rows */", Bind: "let %s = %s;", CallRow: callRow,
	}
}

// callRow writes one of a test's cases as a call of it.
func callRow(test string, names, values []string) string {
	at := slices.Index(names, expectedName)
	if at < 0 {
		return test + "(" + strings.Join(values, ", ") + ");"
	}
	return "assert_eq!(" + test + "(" + strings.Join(values[:at], ", ") + "), " + values[at] + ");"
}

// traitMethods maps syntax and the library's methods to the methods of traits that they call.
func traitMethods() map[string][]string {
	methods := map[string][]string{
		"[]": {"index"}, "[]=": {"index_mut"}, "for": {"into_iter", "next"}, ".collect": {"next"}, "iter": {"iter"}, "into_iter": {"into_iter"},
		"unary -": {"neg"}, "not": {"not"},
		"==": {"eq"}, "!=": {"eq"}, "assert_eq!": {"eq"}, "assert_ne!": {"eq"},
		".to_string": {"fmt"}, "format!": {"fmt"}, "as parse": {"from_str"}, "as into": {"from"}, "as try_into": {"try_from"}, "as collect": {"from_iter"},
	}
	for symbol, name := range map[string]string{
		"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "bitand", "|": "bitor", "^": "bitxor", "<<": "shl", ">>": "shr",
	} {
		methods[symbol], methods[symbol+"="] = []string{name}, []string{name + "_assign"}
	}
	for _, symbol := range []string{"<", "<=", ">", ">="} {
		methods[symbol] = []string{"partial_cmp", "cmp"}
	}
	return methods
}

const (
	primitives = " bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 "
	// standardNames are the library's crates, and the names that need no use.
	standardNames = primitives + "std core alloc Some Ok Err Option Result String Vec Box Rc Arc Mutex RefCell Default drop "
)

func isStandard(name string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(name, "::", "."), ".")
	return listed(standardNames, first)
}

// listed reports whether a name is in a list that has a space on each side of each.
func listed(list, name string) bool { return name != "" && strings.Contains(list, " "+name+" ") }

var testPath = regexp.MustCompile(`(^|/)(tests?/|(tests?|\w+_tests?|tests?_\w+)\.rs$)`)

// Role tells integration tests by their folder, and a module of tests by its name.
func (Adapter) Role(name string) ir.Role {
	switch {
	case path.Ext(name) != ".rs":
		return ir.Foreign
	case testPath.MatchString(name):
		return ir.Tests
	}
	return ir.Source
}

// Lower parses a Rust file or a doc test.
func (a Adapter) Lower(ctx context.Context, parser *syntax.Parser, name, text string) (*ir.File, error) {
	tree, err := parser.Parse(ctx, syntax.Rust, text)
	if err != nil {
		return nil, err
	}
	l := &lowerer{
		file: ir.NewFile(text, tree, nil), comments: tree.Comments, macros: map[string][]rule{}, borrowed: map[string]bool{},
		parse:    func(text string) (*syntax.Tree, error) { return parser.Parse(ctx, syntax.Rust, text) },
		inTests:  a.Role(name) != ir.Source || strings.Contains(text, "#![cfg(test)]"),
		room:     minExpansionBytes + expansionsPerByte*len(text),
		language: lang.Find(lang.Rust), hasCells: interiorMutability.MatchString(text),
	}
	if name == ir.Snippet {
		l.file.Body = l.snippet(tree.Root)
	} else {
		l.doc(0, len(text), "//!", nil)
		l.file.Body = l.items(tree.Root)
	}
	return l.file, ctx.Err()
}

// interiorMutability matches what lets a value change behind a shared reference.
var interiorMutability = regexp.MustCompile(`Cell\b|Mutex|RwLock|Atomic|\bA?[Rr]c<|\*mut |NonNull|Sender|Receiver|\b(io|fs|net|sys)::`)

// lowerer lowers one file.
type lowerer struct {
	file     *ir.File
	comments []*syntax.Node
	language *lang.Language
	// parse parses a part of the file, such as a macro's arguments.
	parse func(text string) (*syntax.Tree, error)
	// inTests is true in code that is only compiled for tests. No other body is followed.
	inTests bool
	// hasCells is true if the file's types may change behind a shared reference.
	hasCells bool
	// modules names the inline modules around the item at hand.
	modules []string
	// borrowed holds the variables that a loop binds to references into its table.
	borrowed map[string]bool

	// macros holds the rules of those defined so far.
	macros map[string][]rule
	// depth counts the macros that are being read, and room the bytes that they may still cost.
	depth, room int
}
