// Package python is the adapter for Python: pytest, unittest and doctests.
package python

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

// conftest is the module whose fixtures the tests below its folder share.
const conftest = "conftest"

// Adapter reads Python.
type Adapter struct{}

// Dialect returns the facts of Python.
func (Adapter) Dialect() *ir.Dialect {
	return &ir.Dialect{
		Language:    lang.Python,
		InlineMarks: []string{">>>", "def test"},
		Separator:   ".", Wildcard: "import *", Fixtures: conftest, Standard: isStandard,
		FunctionScoped: true, RoundsDoctests: roundsDoctests,
		Implicit: specialMethods(), GetMember: "getattr", Exports: "__all__",
		Pure: strings.Fields(`len isinstance issubclass type str repr bool int float abs round hash id print format approx
			hasattr getattr items keys values get copy deepcopy count index startswith endswith lower upper strip split encode decode`),
		Harmless: strings.Fields(`print pprint pprint.pprint logging.info logging.debug pytest.importorskip
			tmp_path tmpdir tmp_path_factory capsys capfd caplog recwarn monkeypatch mocker request subtests`),
		Unsteady: strings.Fields(`random randint randrange getrandbits uniform gauss choice choices sample shuffle urandom
			randbelow token_bytes token_hex token_urlsafe uuid1 uuid4 now utcnow today time`),
		Same:    strings.Fields("copy deepcopy sorted reversed list tuple set frozenset iter values"),
		Element: strings.Fields("next min max pop get choice"),
		Elision: "...", Keyword: "=", Bind: "%s = %s", CallRow: callRow,
	}
}

func callRow(test string, names, values []string) string {
	arguments := make([]string, len(names))
	for i := range names {
		arguments[i] = names[i] + "=" + values[i]
	}
	return test + "(" + strings.Join(arguments, ", ") + ")"
}

// specialMethods maps syntax, builtins and assertions to the methods that they call.
func specialMethods() map[string][]string {
	methods := map[string][]string{
		"[]": {"__getitem__"}, "[]=": {"__setitem__"}, "del[]": {"__delitem__"}, "()": {"__call__"}, "for": {"__iter__"}, "not": {"__bool__", "__len__"},
		"right in": {"__contains__"}, "right not in": {"__contains__"}, "!=": {"__ne__", "__eq__"}, "right !=": {"__ne__", "__eq__"},
		"unary -": {"__neg__"}, "unary +": {"__pos__"}, "unary ~": {"__invert__"}, "with": {"__enter__"},
		"str": {"__str__", "__repr__"}, "print": {"__str__", "__repr__"}, "assertTrue": {"__bool__"}, "assertFalse": {"__bool__"},
		"assertEqual": {"__eq__"}, "assertNotEqual": {"__ne__", "__eq__"}, "assertIn": {"__contains__"}, "assertNotIn": {"__contains__"},
		"assertLess": {"__lt__"}, "assertLessEqual": {"__le__"}, "assertGreater": {"__gt__"}, "assertGreaterEqual": {"__ge__"},
		"list": {"__iter__"}, "tuple": {"__iter__"}, "set": {"__iter__"},
	}
	for _, name := range strings.Fields("len repr hash bool int float abs round iter next reversed bytes format copy deepcopy divmod") {
		methods[name] = []string{"__" + name + "__"}
	}
	for symbol, name := range map[string]string{
		"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
		"@": "matmul", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
	} {
		methods[symbol], methods["right "+symbol] = []string{"__" + name + "__"}, []string{"__r" + name + "__"}
		methods[symbol+"="] = []string{"__i" + name + "__", "__" + name + "__"}
	}
	for symbol, names := range map[string][2]string{"==": {"eq", "eq"}, "<": {"lt", "gt"}, ">": {"gt", "lt"}, "<=": {"le", "ge"}, ">=": {"ge", "le"}} {
		methods[symbol], methods["right "+symbol] = []string{"__" + names[0] + "__"}, []string{"__" + names[1] + "__"}
	}
	return methods
}

// standardNames are the builtins and the library modules that tests often use.
const standardNames = " abs all any bin bool bytearray bytes callable chr complex dict dir divmod enumerate filter float format frozenset" +
	" getattr hasattr hash hex id int isinstance issubclass iter len list map max min next object oct open ord pow print range repr" +
	" reversed round set slice sorted str sum tuple type vars zip" +
	" argparse array ast asyncio base64 binascii bisect builtins calendar cmath codecs collections contextlib copy csv dataclasses" +
	" datetime decimal difflib email enum fnmatch fractions functools glob gzip hashlib heapq html http importlib inspect io ipaddress" +
	" itertools json logging math operator os pathlib pickle platform posixpath pprint random re shlex shutil socket statistics string" +
	" struct subprocess sys tempfile textwrap threading time tomllib types typing unicodedata unittest urllib uuid warnings xml zoneinfo "

func isStandard(name string) bool {
	first, _, _ := strings.Cut(name, ".")
	return first != "" && strings.Contains(standardNames, " "+first+" ")
}

// testName leaves out test.py and testing.py, which in a package are mostly its own tools.
var testName = regexp.MustCompile(`^(test[_A-Z-]|tests$|tests_)|_tests?$`)

// Role tells test files by the names that pytest, unittest and nose look for.
func (Adapter) Role(name string) ir.Role {
	stem, isPython := strings.CutSuffix(path.Base(name), ".py")
	folders := strings.Split(path.Dir(name), "/")
	inTests := slices.ContainsFunc(folders, func(folder string) bool {
		return slices.Contains([]string{"test", "tests", "unit_tests", "unittests", "testsuite", "t"}, folder)
	})
	switch {
	case !isPython && isProse(name) && (inTests || strings.HasPrefix(stem, "test")):
		return ir.Source
	case !isPython:
		return ir.Foreign
	case testName.MatchString(stem) || stem == "test" && strings.Trim(path.Dir(name), "./") == "":
		return ir.Tests
	case stem == conftest || folders[0] == "testing":
		return ir.Support
	case inTests:
		return ir.Tests
	}
	return ir.Source
}

func isProse(name string) bool {
	return slices.Contains([]string{".txt", ".rst", ".md", ""}, path.Ext(name))
}

// Lower parses a Python file, or a text that holds doctests.
func (Adapter) Lower(ctx context.Context, parser *syntax.Parser, name, text string) (*ir.File, error) {
	if path.Ext(name) != ".py" && name != ir.Snippet {
		if doctests := readDoctests(text, 1); doctests != nil {
			return &ir.File{Text: text, Doctests: doctests}, nil
		}
	}
	tree, err := parser.Parse(ctx, syntax.Python, text)
	if err != nil {
		return nil, err
	}
	l := &lowerer{file: ir.NewFile(text, tree, nil), named: map[string]*ir.Node{}}
	l.docstring(tree.Root, nil)
	l.file.Body = l.definitions(tree.Root, nil)
	return l.file, nil
}

// Locate finds a module as Python would with the project installed: relative to the
// importing file, or under any folder that is not itself a package.
func (Adapter) Locate(project ir.Project, from, module, _ string) []string {
	if module == conftest {
		return conftests(project, from)
	}
	name := strings.TrimLeft(module, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return moduleFile(project, path.Join(path.Dir(from), strings.Repeat("../", dots-1), relative))
	}
	var best string
	bestScore := -1
	for _, suffix := range []string{relative + "/__init__.py", relative + ".py"} {
		for _, candidate := range project.Named(path.Base(suffix)) {
			root, matches := strings.CutSuffix(candidate, suffix)
			if !matches || root != "" && !strings.HasSuffix(root, "/") || candidate == from && isStandard(module) {
				continue
			}
			near := strings.HasPrefix(from, root)
			if project.Has(root+"__init__.py") && (!near || isStandard(module)) || isStandard(module) && !near && path.Base(root) != "src" {
				continue
			}
			score := sharedPrefix(from, root)
			// A package's folder is searched only if the tests add it to the path.
			if near && project.Has(root+"__init__.py") && path.Base(root) == name {
				score = 0
			}
			if score > bestScore {
				best, bestScore = candidate, score
			}
		}
	}
	if best == "" {
		return nil
	}
	return []string{best}
}

// sharedPrefix scores a root by the folders that it shares with a file, and then by
// how few others it has.
func sharedPrefix(from, root string) int {
	const deepest = 100
	folders, roots := strings.Split(from, "/"), strings.Split(root, "/")
	shared := 0
	for shared < min(len(folders), len(roots)) && folders[shared] == roots[shared] {
		shared++
	}
	return shared*deepest + max(0, deepest-len(roots))
}

func moduleFile(project ir.Project, stem string) []string {
	for _, candidate := range []string{path.Join(stem, "__init__.py"), stem + ".py"} {
		if project.Has(candidate) {
			return []string{candidate}
		}
	}
	return nil
}

func conftests(project ir.Project, from string) []string {
	var found []string
	for _, candidate := range project.Named(conftest + ".py") {
		folder := strings.TrimSuffix(candidate, conftest+".py")
		if strings.HasPrefix(from, folder) || strings.Trim(folder, "./") == "" {
			found = append(found, candidate)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return sharedPrefix(from, b) - sharedPrefix(from, a) })
	return found
}
