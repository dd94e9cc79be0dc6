// Package java is the adapter for Java: JUnit 3, 4 and 5 and TestNG, with the
// assertions of AssertJ, Truth and Hamcrest.
package java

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

// Adapter reads Java.
type Adapter struct{}

// Dialect returns the facts of Java.
func (Adapter) Dialect() *ir.Dialect {
	return &ir.Dialect{
		Language: lang.Java, Standard: isStandard, ImplicitSelf: true, Overloads: types{},
		Pure: strings.Fields(`toString equals hashCode size length isEmpty contains containsKey isPresent getClass getMessage
			valueOf format println asList copyOf toCharArray getBytes compareTo name`),
		Harmless: strings.Fields("System.out.println System.out.print System.out.printf System.err.println"),
		Same:     strings.Fields("stream iterator filter sorted findFirst findAny toList values clone subList requireNonNull"),
		Element:  strings.Fields("get next orElse orElseThrow orElseGet getFirst getLast remove poll peek pop"),
		Elision:  "/* rows */", Bind: "%s = %s;", CallRow: callRow,
	}
}

func callRow(test string, _, values []string) string {
	return test + "(" + strings.Join(values, ", ") + ");"
}

func among(words, word string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// isStandard reports whether a name is a package of the JDK or a type that needs no import.
func isStandard(name string) bool {
	const implicit = " Boolean Byte CharSequence Character Class Double Enum Exception Float Integer Iterable Long Math Number Object" +
		" Runnable RuntimeException Short String StringBuffer StringBuilder System Thread Throwable "
	return strings.HasPrefix(name, "java.") || among(implicit+primitives, name)
}

var (
	testFolders = regexp.MustCompile(`(^|/)(tests?|javatests|src/(it|\w+Test|test\w+|\w+-test))(/|$)`)
	testName    = regexp.MustCompile(`^Test[A-Z_]|(Tests?|TestCase|[a-z]IT)$`)
)

// Role tells test files by the folders of Maven and Gradle, or else by their names.
func (Adapter) Role(name string) ir.Role {
	stem, isJava := strings.CutSuffix(path.Base(name), ".java")
	switch {
	case !isJava:
		return ir.Foreign
	case strings.Contains("/"+name, "/src/main/") && !strings.Contains(name, "src/test/"):
		return ir.Source
	case testFolders.MatchString(path.Dir(name)) || testName.MatchString(stem):
		return ir.Tests
	}
	return ir.Source
}

var packageClause = regexp.MustCompile(`(?m)^[ \t]*package\s+([\w.]+)\s*;`)

// Locate returns the file that declares a type of a package, wherever it lies. Of
// several, as modules of one project may have, it takes the nearest.
func (Adapter) Locate(project ir.Project, from, module, member string) []string {
	candidates := project.Named(member + ".java")
	if len(candidates) == 0 && startsUpper(member) && !isStandard(member) && !isStandard(module) {
		// A file may declare other types than the one that it is named for.
		candidates = slices.DeleteFunc(slices.Clone(project.Folder(path.Dir(from))), func(name string) bool {
			return !strings.Contains(project.Text(name), "class "+member+" ")
		})
	}
	var found []string
	for _, candidate := range candidates {
		declared := ""
		if match := packageClause.FindStringSubmatch(project.Text(candidate)); match != nil {
			declared = match[1]
		}
		if declared == module && (found == nil || sharedBytes(from, candidate) > sharedBytes(from, found[0])) {
			found = []string{candidate}
		}
	}
	return found
}

func sharedBytes(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func startsUpper(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// Lower parses a file, or methods that were pasted without their class.
func (Adapter) Lower(ctx context.Context, parser *syntax.Parser, _, text string) (*ir.File, error) {
	tree, err := parser.Parse(ctx, syntax.Java, text)
	if err != nil {
		return nil, err
	}
	l := &lowerer{file: ir.NewFile(text, tree, nil), tree: tree, imported: map[string]string{}}
	l.survey()
	l.file.Body = append(l.imports(tree.Root), l.members(tree.Root.Children, nil)...)
	return l.file, nil
}

// lowerer lowers one file.
type lowerer struct {
	file *ir.File
	tree *syntax.Tree
	// imported gives the package or class that each name comes from, and wildcards
	// those whose names are all imported.
	imported  map[string]string
	wildcards []string
	// methods holds the names of the file's methods, and called those that it calls with no receiver.
	methods, called map[string]bool
	// changed holds the variables that it gives another value, or whose object it changes.
	changed map[string]bool
	// class is the type at hand, if any.
	class *ir.Node
}

// survey notes the names that the file declares, calls and changes.
func (l *lowerer) survey() {
	l.methods, l.called, l.changed = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for n := range l.tree.Root.Walk() {
		name := n.Field("name").Source()
		switch {
		case n.Is("method_declaration"):
			l.methods[name] = true
		case n.Is("method_reference"):
			l.called[n.Child(-1).Source()] = true
		case n.Is("method_invocation") && n.Field("object") == nil:
			l.called[name] = true
		case n.Is("method_invocation") && among(" add addAll put putAll remove clear append sort ", name), n.Is("assignment_expression", "update_expression"):
			changed := n.Child(0)
			for changed.Is("array_access", "field_access") {
				changed = changed.Child(0)
			}
			l.changed[changed.Source()] = true
		}
	}
}

// imports lowers a file's imports, and then its own package, which comes before
// other wildcards. None is shown: Java's say little and are long.
func (l *lowerer) imports(root *syntax.Node) []*ir.Node {
	var nodes []*ir.Node
	for _, n := range root.Children {
		if !n.Is("import_declaration") {
			continue
		}
		full := n.Child(0).Source()
		node := importOf(n, full).Called(n.Child(0).Field("name").Source())
		if n.First("asterisk") != nil {
			node.Name, l.wildcards = "*", append(l.wildcards, full)
		}
		l.imported[node.Name] = strings.TrimSuffix(full, "."+node.Name)
		nodes = append(nodes, node)
	}
	own := &ir.Node{Kind: ir.Import, Name: "*", Def: &ir.Def{Module: root.First("package_declaration").Child(-1).Source()}}
	return append(nodes, own)
}

// importOf parts a full name into its package and the rest, which starts with a capital.
func importOf(n *syntax.Node, full string) *ir.Node {
	parts := strings.Split(full, ".")
	at := slices.IndexFunc(parts, startsUpper)
	if at < 0 {
		at = len(parts)
	}
	node := ir.At(n, ir.Import)
	node.Def = &ir.Def{Module: strings.Join(parts[:at], "."), Member: strings.Join(parts[at:], ".")}
	return node
}

// isJDK reports whether a name that the JDK has means the JDK's here.
func (l *lowerer) isJDK(name string) bool {
	if from, imported := l.imported[name]; imported {
		return isStandard(from)
	}
	isPasted := l.tree.Root.First("package_declaration", "import_declaration") == nil
	return isPasted || name == "Iterable" || slices.ContainsFunc(l.wildcards, isStandard)
}
