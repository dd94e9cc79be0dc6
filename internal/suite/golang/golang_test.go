package golang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/suite/suitetest"
	"exemplar/internal/testcase"
)

const source = `-- p.go --
package p

var Strict bool
type Level int
type Point struct{ X, Y int }
type Box struct{ Point }

// F doubles.
//
//go:noinline
func F(n int) int { return 2 * n }
func Parse(s string) (*Point, error)
func Cut(s string) (string, bool)
func Check(s string) error
func Show(v any) string
func First[T any](items []T) T
func (l Level) Name() string
func (p *Point) Sum() int
func (p *Point) Move(by int)
-- go.mod --
module example.com/p
`

// inTest returns a project whose one test has a body.
func inTest(body string) string {
	return source + "-- p_test.go --\npackage p\nfunc TestIt(t *testing.T) {\n" + body + "\n}\n"
}

func TestBodies(t *testing.T) {
	const whole = "whole: func TestIt…"
	for name, c := range map[string]struct {
		function, body string
		want           []string
	}{
		"if":        {"F", `if got := F(1); got != 2 { t.Errorf("%d", got) }`, []string{"F(1) == 2"}},
		"else":      {"F", `if 2 == F(1) { t.Log("fine") } else { t.Fail() }`, []string{"F(1) == 2"}},
		"or":        {"F", `if F(1) != 2 || F(2) < 4 { t.Fatal() }`, []string{"F(1) == 2", "!(F(2) < 4)"}},
		"and":       {"F", `if F(1) != 2 && other() { t.Fatal() }`, []string{"!(F(1) != 2 && other())"}},
		"deep":      {"F", `if !reflect.DeepEqual(F(1), 2) { t.Error() }`, []string{"F(1) == 2"}},
		"diff":      {"F", `if diff := cmp.Diff(2, F(1)); diff != "" { t.Error(diff) }`, []string{"F(1) == 2"}},
		"map":       {"F", `for in, want := range map[int]int{1: 2, 2: 4} { if F(in) != want { t.Fail() } }`, []string{"F(1) == 2", "F(2) == 4"}},
		"by index":  {"F", `xs := [][2]int{{1, 2}, {2, 4}}; for i := 0; i < len(xs); i++ { assert.Equal(t, xs[i][1], F(xs[i][0])) }`, []string{"F(1) == 2", "F(2) == 4"}},
		"closure":   {"F", `check := func(in, want int) { if F(in) != want { t.Fail() } }; check(1, 2)`, []string{"F(1) == 2"}},
		"checker":   {"F", `is := assert.New(t); is.Equal(2, F(1), "why")`, []string{"F(1) == 2"}},
		"made rows": {"F", `ns := []int{none(), 0}; for _, n := range ns { assert.Equal(t, 0, F(n)) }`, []string{"F(none()) == 0", "F(0) == 0"}},
		"own type":  {"Show", `type pair struct{ a int }; assert.Equal(t, "1", Show([]pair{{1}}))`, []string{whole}},
		"two":       {"Cut", `s, ok := Cut("a"); if s != "b" || !ok { t.Fail() }`, []string{`Cut("a") == ("b", true)`}},
		"error":     {"Check", `require.NoError(t, Check("a")); assert.EqualError(t, Check(""), "empty")`, []string{`Check("a") == nil`, `Check("") fails with error matching "empty"`}},
		"sentinel":  {"Parse", `if _, err := Parse(""); !errors.Is(err, ErrEmpty) { t.Fail() }`, []string{`Parse("") fails with ErrEmpty`}},
		"succeeds":  {"Parse", `if _, err := Parse("1"); err != nil { t.Fatal(err) }`, []string{`Parse("1") succeeds`}},
		"generic":   {"First", `assert.Equal(t, 1, First[int]([]int{1}))`, []string{"First[int]([]int{1}) == 1"}},
		"embedded":  {"Point.Sum", `b := Box{}; assert.Equal(t, 0, b.Sum())`, []string{"Box{}.Sum() == 0"}},
		"elided":    {"Point.Sum", `for _, p := range []*Point{{1, 2}, {2, 1}} { assert.Equal(t, 3, p.Sum()) }`, []string{"(&Point{1, 2}).Sum() == 3", "(&Point{2, 1}).Sum() == 3"}},
		"typed":     {"Show", `var n int8 = 1; var s []int; assert.Equal(t, "1", Show(n)); assert.Equal(t, "[]", Show(s))`, []string{`Show(int8(1)) == "1"`, `Show([]int(nil)) == "[]"`}},
		"receiver":  {"Level.Name", `for _, c := range []struct{ l Level; s string }{{1, "a"}, {s: "b"}} { assert.Equal(t, c.s, c.l.Name()) }`, []string{`Level(1).Name() == "a"`, `Level(0).Name() == "b"`}},
		"changed":   {"Point.Sum", `p := Point{}; p.Move(1); assert.Equal(t, 2, p.Sum())`, []string{whole}},
		"lent":      {"F", `n := 0; assert.True(t, fill(&n)); assert.Equal(t, 2, F(n))`, []string{whole}},
		"setting":   {"F", `Strict = true; assert.Equal(t, 3, F(1))`, []string{whole}},
		"prepared":  {"F", `if err := os.Chdir("x"); err != nil { t.Fatal(err) }; assert.Equal(t, 3, F(1))`, []string{whole}},
		"iota":      {"F", "const (\na = iota\nb\n)\nassert.Equal(t, 0, F(a))", []string{whole}},
		"platform":  {"F", `if runtime.GOOS != "plan9" { t.Skip() }; assert.Equal(t, 3, F(1))`, []string{whole}},
		"recovered": {"F", `defer func() { if recover() == nil { t.Fail() } }(); F(-1)`, []string{whole}},
		"unseen":    {"F", `Expect(F(1)).To(Equal(2))`, []string{whole}},
		"skipped":   {"F", `t.Skip("later"); assert.Equal(t, 3, F(1))`, []string{"skip 2: calls Skip"}},
	} {
		t.Run(name, func(t *testing.T) { suitetest.Check(t, c.function, inTest(c.body), c.want...) })
	}
}

func TestWaysToWantAnError(t *testing.T) {
	for _, check := range []string{
		`if (err != nil) != tt.wantErr { t.Fatal(err) }`,
		`if tt.wantErr { require.Error(t, err); return }; require.NoError(t, err)`,
		`if err != nil { if !tt.wantErr { t.Error(err) }; return }; if tt.wantErr { t.Fatal() }`,
		`if err == nil && tt.wantErr { t.Fatal() } else if err != nil && !tt.wantErr { t.Fatal() }`,
		`switch { case tt.wantErr: assert.NotNil(t, err); default: assert.Nil(t, err) }`,
		`assert.Equal(t, tt.wantErr, err != nil)`,
	} {
		suitetest.Check(t, "Parse", inTest(`type row struct { in string; want *Point; wantErr bool }
			for name, tt := range map[string]row{"good": {in: "1", want: &Point{X: 1}}, "bad": {wantErr: true}} {
				t.Run(name, func(t *testing.T) {
					got, err := Parse(tt.in)
					`+check+`
					assert.Equal(t, tt.want, got)
				})
			}`), `Parse("1") == &Point{X: 1}`, `Parse("") fails with error`)
	}
}

func TestFiles(t *testing.T) {
	const test = "\nfunc TestIt(t *testing.T) { assert.Equal(t, 2, F(1)) }\n"
	for name, c := range map[string]struct {
		files string
		want  []string
	}{
		"alias":    {"-- a_test.go --\npackage p_test\nimport q \"example.com/p\"\nfunc TestIt(t *testing.T) { assert.Equal(t, 2, q.F(1)) }", []string{"F(1) == 2"}},
		"dot":      {"-- sub/a_test.go --\npackage sub\nimport . \"example.com/p\"" + test, []string{"F(1) == 2"}},
		"namesake": {"-- sub/a.go --\npackage sub\nfunc F(int) int\n-- sub/a_test.go --\npackage sub" + test, []string{"skip 2: calls another F, in sub/a.go"}},
		"library":  {"-- a_test.go --\npackage p\nimport \"other.org/q\"\nfunc TestIt(t *testing.T) { assert.Equal(t, 5, q.F(1)) }", []string{"skip 3: calls another F, which is not in these files"}},
		"ignored":  {"-- a_test.go --\n//go:build ignore\n\npackage p" + test, []string{"skip 4: is in a file that is never built"}},
		"platform": {"-- a_plan9_test.go --\npackage p" + test, []string{"setup: //go:build plan9", "whole: func TestIt…"}},
		"helper": {`-- a_test.go --
			package p
			func TestIt(t *testing.T) { for _, c := range cases { check(t, c.in, c.out) } }
			-- b_test.go --
			package p
			var cases = []struct{ in, out int }{{1, 2}, {}}
			func check(t *testing.T, in, out int) { t.Run("", func(t *testing.T) { if F(in) != out { t.Fail() } }) }
			func BenchmarkF(b *testing.B) { b.Run("", func(b *testing.B) { F(1) }) }`, []string{"F(1) == 2", "F(0) == 0"}},
		"init fills a table": {"-- a_test.go --\npackage p\nvar ns = []int{1}\nfunc init() { for i := range ns { ns[i]++ } }" + test +
			"func TestAll(t *testing.T) { assert.Equal(t, 4, F(ns[0])) }", []string{"F(1) == 2", "setup: var ns…", "setup: func init…", "whole: func TestAll…"}},
		"init changes a setting": {"-- a_test.go --\npackage p\nfunc init() { Strict = true }" + test, []string{"setup: func init…", "whole: func TestIt…"}},
		"exported for tests": {`-- export_test.go --
			package p
			var Double = F
			-- a_test.go --
			package p_test
			import "example.com/p"
			func TestIt(t *testing.T) { assert.Equal(t, 2, p.Double(1)) }`, []string{"F(1) == 2"}},
		"suite": {`-- a_test.go --
			package p
			import "github.com/stretchr/testify/suite"
			type S struct{ suite.Suite; n int }
			func (s *S) SetupTest() { s.n = 1 }
			func (s *S) TestIt() { s.Require().Equal(2, F(s.n)) }`, []string{"F(1) == 2"}},
		"examples": {"-- a_test.go --\npackage p\nfunc ExampleF() {\n\tfmt.Println(F(1))\n\t// Output: 2\n}\nfunc Example() { F(2) }",
			[]string{"whole: func ExampleF() {\n\tfmt.Println(F(1))\n\t// Output: 2\n}", "skip 6: is an example with no output comment, so it is not run"}},
		"ginkgo": {`-- a_test.go --
			package p
			import . "github.com/onsi/ginkgo/v2"
			var _ = Describe("F", func() { It("doubles", func() { Expect(F(1)).To(Equal(2)) }) })`, []string{`whole: It("doubles"…`}},
	} {
		t.Run(name, func(t *testing.T) { suitetest.Check(t, "F", source+c.files, c.want...) })
	}
}

func TestPackageThatIsNamedOtherwiseThanItsPath(t *testing.T) {
	suitetest.Check(t, "F", `-- p.go --
		package shop
		func F(n int) int
		-- go.mod --
		module example.com/acme-shop/v2
		-- sub/a_test.go --
		package sub
		import "example.com/acme-shop/v2"
		func TestIt(t *testing.T) { assert.Equal(t, 2, shop.F(1)) }`, "F(1) == 2")
}

func TestRowOfALongerTest(t *testing.T) {
	suitetest.Check(t, "Point.Move", inTest(`for _, by := range []int{1, 2} { p := Point{}; p.Move(by); assert.Equal(t, by, p.X) }`),
		"setup: func TestIt(t *testing.T) {\nfor _, by := range []int{/* rows */}…", "whole: by = 1", "whole: by = 2")
}

func TestZeroValueThatMayComeWithAnError(t *testing.T) {
	suitetest.Check(t, "Parse", inTest(`v, _ := Parse("x"); assert.Equal(t, 0, v)`), "whole: func TestIt…")
	suitetest.Check(t, "Parse", inTest(`v, err := Parse("0"); assert.Equal(t, 0, v); assert.NoError(t, err)`), `Parse("0") == 0`)
	suitetest.Check(t, "Parse", inTest(`for _, c := range []struct{ s string; n int }{{"1", 1}, {"x", 0}} {
		if v, err := Parse(c.s); err != nil && c.n != 0 || v != c.n { t.Error() } }`), `Parse("1") == 1`, "setup: func TestIt…", `whole: c = {"x", 0}`)
}

func TestTwoSignsMakeNoDecrement(t *testing.T) {
	suitetest.Check(t, "F", inTest(`var n int = -2; assert.Equal(t, 1-n, F(-n))`), "F(-(-2)) == 1-(-2)")
}

func TestDeclarationAndOrigin(t *testing.T) {
	result := suitetest.Read(t, "F", inTest(`for _, c := range []struct{ name string; n int }{
		{"zero", 0},
	} { t.Run(c.name, func(t *testing.T) {
		if F(c.n) != 0 {
			t.Error()
		}
	}) }`))
	assert.Equal(t, "func F(n int) int", result.Signature)
	assert.Equal(t, "F doubles.", result.Description)
	assert.Equal(t, testcase.Origin{
		Path: "p_test.go", Kind: testcase.Row, Line: 4, EndLine: 4, Test: "TestIt", TestLine: 2, TestEndLine: 10,
		Row: 1, RowName: "zero", CheckLine: 6, CheckEndLine: 8,
	}, result.Examples[0].Origin)
}

func FuzzRead(f *testing.F) {
	f.Add(`for i, c := range []struct{ s string; e error }{{s: "a"}} { v, err := Parse(c.s); if err != c.e || v.Sum() != i { t.Fail() } }`)
	f.Add(`var x, y = f(a...); switch z := x.(type) { case int: go Parse(*y) }; assert.Len(t, Parse[int](""), 1)`)
	f.Fuzz(func(t *testing.T, body string) {
		suitetest.Survives(t, "Parse", inTest(body))
	})
}

func TestShortFormThatWouldSayOtherwise(t *testing.T) {
	for _, body := range []string{
		`n := 1; for _, n = range []int{2, 3} {}; assert.Equal(t, 3, F(n))`,
		`n := 7; assert.Equal(t, 3, F(n/2.0))`,
		`mock := new(testing.T); assert.Equal(mock, 1, F(2))`,
		`check := assert.New(&testing.T{}); check.Equal(1, F(2))`,
	} {
		suitetest.Check(t, "F", inTest(body), "whole: func TestIt…")
	}
}
