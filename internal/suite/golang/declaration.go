package golang

import (
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// declarations lowers the top level of a file.
func (l *lowerer) declarations(root *syntax.Node) []*ir.Node {
	for _, n := range root.Fields("Decls") {
		for _, spec := range n.Fields("Specs") {
			if spec.Is("TypeSpec") {
				l.types[spec.Field("Name").Source()] = spec.Field("Type")
			}
		}
	}
	var body []*ir.Node
	for _, n := range root.Fields("Decls") {
		if n.Is("FuncDecl") {
			body = append(body, l.function(n))
		} else {
			body = append(body, l.specs(n)...)
		}
	}
	return append(l.otherImportNames(root, body), body...)
}

// otherImportNames binds the names that packages may have, where their paths do not
// end in them: a word of the path, or the package that an external test is of.
func (l *lowerer) otherImportNames(root *syntax.Node, body []*ir.Node) []*ir.Node {
	var imports []*ir.Node
	bind := func(name string, def *ir.Def) {
		if l.imports[name] == "" && strings.Contains(l.file.Text, name+".") {
			l.imports[name] = def.Module
			imports = append(imports, &ir.Node{Kind: ir.Import, Name: name, Def: def})
		}
	}
	for _, n := range body {
		if !n.Is(ir.Import) || n.Name != importName(n.Def.Module) {
			continue
		}
		for word := range strings.SplitSeq(path.Base(majorVersion.ReplaceAllString(n.Def.Module, "")), "-") {
			bind(word, n.Def)
		}
	}
	if tested, isExternal := strings.CutSuffix(root.Field("Name").Source(), "_test"); isExternal {
		bind(tested, &ir.Def{Module: packagePrefix + tested})
	}
	return imports
}

// specs lowers an import, type, var or const declaration.
func (l *lowerer) specs(n *syntax.Node) []*ir.Node {
	specs := n.Fields("Specs")
	counts := n.Field("Tok").Source() == "const" && strings.Contains(n.Text, "iota")
	return ir.Each(specs, func(spec *syntax.Node) *ir.Node {
		span := spec
		if len(specs) == 1 || counts {
			span = n
		}
		switch {
		case spec.Is("ImportSpec"):
			return l.importSpec(spec)
		case spec.Is("TypeSpec"):
			return l.typeSpec(spec, span)
		}
		if group := l.ginkgo(spec.Field("Values")); group != nil {
			return group
		}
		declared := ir.At(span, ir.Assign, l.tuple(spec.Fields("Names"))).With(ir.Declares)
		declared.Type = l.typeOf(spec.Field("Type"))
		switch values := spec.Fields("Values"); {
		case len(values) > 0 && !counts:
			declared.Kids = append(declared.Kids, l.tuple(values))
		case len(values) == 0 && len(spec.Fields("Names")) == 1 && spec.Field("Type").Is("StarExpr", "MapType", "ArrayType"):
			// A variable of any other type is declared empty to be filled in.
			if empty := zero(spec.Field("Type").Text); empty != nil {
				declared.Kids = append(declared.Kids, empty)
			}
		}
		return declared
	})
}

func (l *lowerer) importSpec(spec *syntax.Node) *ir.Node {
	module := strings.Trim(spec.Field("Path").Source(), "\"`")
	node := ir.At(spec, ir.Import).Called(importName(module))
	node.Def = &ir.Def{Module: module}
	if alias := spec.Field("Name"); alias != nil {
		node.Name = strings.Replace(alias.Text, ".", "*", 1)
	}
	// A reader knows what fmt and testing are without being told.
	if !isStandard(module) || node.Name != importName(module) {
		node.Def.Statement = "import " + spec.Text
	}
	l.imports[node.Name] = module
	return node
}

var (
	testName = regexp.MustCompile(`^(Test|Example)($|\P{Ll})`)
	// outputComment is what makes the go command run an example.
	outputComment = regexp.MustCompile(`(?i)(//|/\*)\s*(unordered )?output:`)
)

const setUpNames = " SetupTest SetupSuite BeforeTest SetUpTest SetUpSuite "

// function lowers a function or a method.
func (l *lowerer) function(n *syntax.Node) *ir.Node {
	receiver := n.Field("Recv").Field("List")
	l.receiver = receiver.Field("Names").Source()
	clear(l.handles)
	clear(l.checkers)
	clear(l.mocks)
	node := l.callable(n).Called(n.Field("Name").Source())
	l.receiver = ""
	if owner := l.typeOf(receiver.Field("Type")); owner != nil {
		node.Def.Owner = owner.Name
	}
	if n.Broken {
		node.Flags |= ir.Broken
	}
	if header := n.Field("Type"); header != nil {
		node.Def.Signature = ir.OneLine(l.file.Code(n.Start, header.End()))
	}
	node.Def.Doc = l.doc(n)

	params, isExample := node.Def.Params, strings.HasPrefix(node.Name, "Example")
	assigns := slices.ContainsFunc(node.Body, func(s *ir.Node) bool { return s.Is(ir.Assign) && !s.Has(ir.Declares) })
	takesHandle := len(params) == 1 && (params[0].Has(ir.Handle) || params[0].Type.LastName() == "C")
	switch {
	case !l.hasTests:
	case receiver == nil && (node.Name == "init" || node.Name == "TestMain" && assigns), receiver != nil && listed(setUpNames, node.Name):
		node.Flags |= ir.SetUp
	case !testName.MatchString(node.Name) || n.Field("Type").Field("Results") != nil:
	case takesHandle || len(params) == 0 && (receiver != nil) != isExample:
		makeTest(node)
		if isExample {
			node.Flags |= ir.Documents
		}
		if isExample && !outputComment.MatchString(n.Text) {
			node.Def.Skip = "is an example with no output comment, so it is not run"
		}
	}
	if node.Is(ir.Func) {
		node.Flags |= ir.Subordinate
	}
	return node
}

// makeTest turns a function into a test or, if it only runs subtests, a group of them.
func makeTest(node *ir.Node) {
	node.Kind = ir.Test
	markSkip(node)
	isOther := func(s *ir.Node) bool { return !s.Is(ir.Test) && !s.Is(ir.Group) }
	if len(node.Body) > 0 && node.Def.Owner == "" && !node.Has(ir.Broken) && !slices.ContainsFunc(node.Body, isOther) {
		node.With(ir.Reports).Kind = ir.Group
	}
}

// markSkip notes that a test always skips itself.
func markSkip(test *ir.Node) {
	if at := slices.IndexFunc(test.Body, func(s *ir.Node) bool { return s.Is(ir.Skip) }); at >= 0 {
		test.Def.Skip, test.Body = "calls Skip", slices.Delete(test.Body, at, at+1)
	}
}

// callable lowers the parameters, results and body of a declaration or a literal.
func (l *lowerer) callable(n *syntax.Node) *ir.Node {
	node := ir.At(n, ir.Func)
	node.Def = &ir.Def{Line: n.Start, Params: l.fields(n.Field("Type").Field("Params"))}
	node.Type = l.resultType(n.Field("Type"))
	if l.hasTests {
		node.Body = l.block(n.Field("Body"))
	}
	return node
}

// fields lowers parameters, results or a struct's fields, with an Assign for each.
func (l *lowerer) fields(list *syntax.Node) []*ir.Node {
	var fields []*ir.Node
	for _, field := range list.Fields("List") {
		declared := field.Field("Type")
		names := ir.Each(field.Fields("Names"), func(name *syntax.Node) *ir.Node { return ir.At(name, ir.Name).Called(name.Text) })
		lowered := l.typeOf(declared)
		if len(names) == 0 {
			names = append(names, ir.At(nil, ir.Name).Called(lowered.LastName()))
		}
		for _, name := range names {
			node := ir.At(field, ir.Assign, name).With(ir.Declares)
			node.Type = lowered
			if declared.Is("Ellipsis") {
				node.Kids[0] = ir.At(field, ir.Spread, name)
			}
			if listed(" testing.T testing.TB testing.F testing.B require.TestingT assert.TestingT ", strings.TrimPrefix(declared.Source(), "*")) {
				node.Flags, l.handles[name.Name] = node.Flags|ir.Handle, true
			}
			fields = append(fields, node)
		}
	}
	return fields
}

func (l *lowerer) doc(n *syntax.Node) string {
	var group ast.CommentGroup
	for _, comment := range ir.CommentsBefore(l.file.Text, l.tree, n.Start) {
		if strings.HasPrefix(comment.Text, "//") || strings.HasSuffix(comment.Text[min(2, len(comment.Text)):], "*/") {
			group.List = append(group.List, &ast.Comment{Text: comment.Text})
		}
	}
	return group.Text()
}

// ginkgo lowers a call that declares one of Ginkgo's containers, specs or set-ups.
// It returns nil for anything else.
func (l *lowerer) ginkgo(call *syntax.Node) *ir.Node {
	name, args := calleeName(call), call.Fields("Args")
	at := slices.IndexFunc(args, func(arg *syntax.Node) bool { return arg.Is("FuncLit") })
	if at < 0 || l.imports["ginkgo"] == "" && !strings.Contains(l.file.Text[:min(len(l.file.Text), maxImportBytes)], "/ginkgo") {
		return nil
	}
	kind, flags := ir.Test, ir.Flags(0)
	switch plain := strings.TrimLeft(name, "FPX"); {
	case listed(" Describe Context When ", plain):
		kind = ir.Group
	case listed(" BeforeEach JustBeforeEach BeforeAll BeforeSuite ", name):
		kind, flags = ir.Func, ir.SetUp
	case !listed(" It Specify DescribeTable ", plain):
		return nil
	}
	node := l.callable(args[at]).With(flags)
	node.Kind, node.Start, node.End, node.Def.Line = kind, call.Start, call.End(), call.Start
	if at > 0 {
		node.Def.Title = l.expression(args[0])
	}
	if name[0] == 'P' || name[0] == 'X' {
		node.Def.Skip = "is marked as pending"
	}
	// A table's entries are part of its test.
	node.Body = append(ir.Each(args[at+1:], l.expression), node.Body...)
	return node
}

// maxImportBytes is how far into a file its imports are looked for.
const maxImportBytes = 8 << 10
