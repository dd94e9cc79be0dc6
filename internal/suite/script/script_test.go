package script_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/suite/suitetest"
)

const source = "-- src/f.ts --\nexport function f(a: any, b?: any): number { return 0 }\n"

// withTests returns a project whose test file has an import of f, and then some tests.
func withTests(tests string) string {
	return source + "-- f.test.ts --\nimport { f } from './src/f';\n" + tests
}

func TestTests(t *testing.T) {
	for name, c := range map[string]struct {
		tests string
		want  []string
	}{
		"variables, casts and shorthands": {
			"it('x', () => { const a = 1; const got = f({ a } as any); expect(got).toBe(2) })", []string{"f({ a: 1 }) == 2"}},
		"chai": {
			"describe('d', function () { it('x', function () { expect(f(1)).to.equal(2); f(2).should.be.true }) })", []string{"f(1) == 2", "f(2) == true"}},
		"node:test": {
			"import check from 'node:test'; import { deepEqual, throws } from 'node:assert/strict';\n" +
				"check('x', async t => { await t.test('y', () => { deepEqual(f(1), [2], 'why'); throws(() => { f(0) }, { name: 'RangeError' }) }) })",
			[]string{"f(1) == [2]", "f(0) throws RangeError"}},
		"tape": {
			"const tape = require('tape'); tape('x', function (st) { st.plan(1); st.equal(f(1), 2, 'why'); st.end() })", []string{"f(1) == 2"}},
		"subtests among assertions": {
			"test('x', t => { t.equal(f(0), 1); t.test('a', st => { st.equal(f(1), 2) }); t.test('b', st => { f(2) }); t.test('c', st => {}) })",
			[]string{"f(0) == 1", "f(1) == 2", "whole: t.test('b'…"}},
		"an assertion that is skipped": {
			"test('x', t => { t.equal(f(1), '?', 'why', { skip: 'later' }); t.same(f(2), { skip: 1 }) })", []string{"f(2) == { skip: 1 }"}},
		"ava's macros": {
			"import test from 'ava'; const m = test.macro((t, a, b) => { t.is(f(a), b) }); test('x', m, 1, 2); test(m, 3, 4)",
			[]string{"f(1) == 2", "f(3) == 4"}},
		"promises": {
			"it('x', async () => { await expect(f(1)).resolves.toBe(2); return expect(f(0)).rejects.toThrow('no') })",
			[]string{"await f(1) == 2", "await f(0) throws Error matching 'no'"}},
		"each": {
			"it.each([[1, 2], [3, 4]])('x', (a, b) => expect(f(a)).toBe(b))", []string{"f(1) == 2", "f(3) == 4"}},
		"each with rows that are not all arrays": {
			"const rows = [null, [1]]; it.each(rows)('x', a => { expect(f(a)).toBe(0) })", []string{"f(null) == 0", "f([1]) == 0"}},
		"a template table": {
			"describe.each`\n a | b\n ${1} | ${2}\n ${'x'} | ${4}\n`('$a', ({ a, b }) => { it('x', () => { expect(f(a)).toBe(b) }) })",
			[]string{"f(1) == 2", "f('x') == 4"}},
		"rows that leave a field out": {
			"for (const { a, b = 7, bad } of [{ a: 1 }, { a: 2, b: 3, bad: true }]) it('x', () => {\n" +
				"  if (bad) expect(() => f(a, b)).toThrow(); else expect(f(a, b)).toBe(0) })",
			[]string{"f(1, 7) == 0", "f(2, 3) throws Error"}},
		"loops in a test": {
			"it('x', () => { Object.entries({ a: 1 }).forEach(([k, v]) => { expect(f(k)).toBe(v) })\n" +
				"  const rows = [[5], [6, 1]]; for (let i = 0; i < rows.length; i++) expect(f(rows[i][0])).toBe(rows[i][1] || 0) })",
			[]string{`f("a") == 1`, "f(5) == 0", "f(6) == 1"}},
		"a helper that declares tests": {
			"function gives(a, b) { it('x', () => { expect(f(a)).toBe(b) }) }\ndescribe('d', () => { gives(1, 2); gives(3, 4) })",
			[]string{"f(1) == 2", "f(3) == 4"}},
		"skips": {
			"it.skip('x', () => { f(1) })\nxdescribe('d', () => {\nit('x', () => { f(1) }) })\ntest('x', { skip: 'why' }, () => { f(1) })\n" +
				"test.failing('x', () => { f(1) })\nit('x', function () { this.skip(); f(1) })\nit.skipIf(false)('x', () => { expect(f(1)).toBe(2) })",
			[]string{"f(1) == 2", "skip 2: is marked…", "skip 4: is marked…", "skip 5: is marked…", "skip 6: is expected to fail", "skip 7: is skipped as it runs"}},
		"a mock": {
			"vi.mock('./clock');\nit('x', () => { expect(f(1)).toBe(2) })", []string{"setup: vi.mock('./clock')", "whole: it(…"}},
		"a clock that a helper fakes": {
			"describe('d', () => { const { tick } = fakeDate(5); it('x', () => { expect(f(1)).toBe(2) }) })",
			[]string{"setup: const { tick } = fakeDate(5);", "whole: it(…"}},
		"a variable that tests change": {
			"let n = 0;\nit('a', () => { n++ })\nit('x', () => { expect(f(n)).toBe(2) })", []string{"setup: let n = 0;", "whole: it('x'…"}},
		"an array that tests change": {
			"const a = [1];\nit('a', () => { a.push(2) })\nit('x', () => { expect(f(a)).toBe(2) })", []string{"setup: const a = [1];", "whole: it('x'…"}},
		"a changed argument": {
			"it('x', () => { const a = [1]; a.push(2); expect(f(a)).toBe(2) })", []string{"whole: it(…"}},
		"one function in two places": {
			"it('x', () => { const g = () => 1; expect(f(g, [g])).toBe(0) })", []string{"whole: it(…"}},
		"loose matchers": {
			"it('a', () => { expect(f(1)).toBeCloseTo(2) })\nit('b', () => { expect(f(1)).not.toEqual(2) })", []string{"whole: it('a'…", "whole: it('b'…"}},
		"an unknown library": {
			"it('x', () => { demand(f(1)).be(2) })", []string{"whole: it(…"}},
		"call and apply": {
			"it('x', () => { expect(f.call(null, 1)).toBe(2) })", []string{"whole: it(…"}},
	} {
		t.Run(name, func(t *testing.T) { suitetest.Check(t, "f", withTests(c.tests), c.want...) })
	}
}

func TestModules(t *testing.T) {
	const index = source + "-- src/index.ts --\nexport * from './f.js'; export { f as g } from './f';\n"
	const test = "\nit('x', () => { expect(g(1)).toBe(2) })"
	for name, project := range map[string]string{
		"a re-export":    index + "-- a.test.js --\nimport { g } from './src';",
		"a built file":   index + "-- a.test.js --\nconst { f: g } = require('./dist/index.cjs');",
		"its own name":   index + "-- package.json --\n{\"name\": \"@a/b\", \"exports\": {\"./*\": {\"import\": \"./dist/*.js\"}}}\n-- a.test.js --\nimport { f as g } from '@a/b/f';",
		"a path alias":   index + "-- tsconfig.json --\n{ // why\n\"compilerOptions\": {\"paths\": {\"lib/*\": [\"./src/*\"],}}}\n-- t/a.spec.tsx --\nimport { g } from 'lib/index';",
		"module.exports": "-- f.js --\nmodule.exports = function (a) {}\n-- test/a.js --\nconst g = require('../f');",
		"exports":        "-- m.js --\nexports.f = a => 1\n-- test/a.js --\nconst g = require('../m').f;",
		"a default":      "-- f.js --\nconst f = curry(function (a) {}); export default f\n-- test/a.js --\nimport g from '../f.js';",
		"a table":        source + "-- test/rows.js --\nmodule.exports = [1]\n-- test/a.js --\nconst { f } = require('../src/f'), g = a => f(require('./rows')[0]);",
	} {
		t.Run(name, func(t *testing.T) {
			shown := suitetest.Shown(suitetest.Read(t, "f", project+test))
			assert.Equal(t, []string{"f(1) == 2"}, shown)
		})
	}
	suitetest.Check(t, "f", source+"-- other.ts --\nexport const f = () => 1\n-- a.test.ts --\nimport { f } from './other'\nit('x', () => { f(1) })",
		"skip 2: calls another f, in other.ts")
}

func TestClasses(t *testing.T) {
	const project = `-- cart.ts --
export class Cart {
  /**
   * Makes one.
   */
  constructor(private n: number) {}
  // Counts the items.
  get size(): number { return this.n }
  static of = (n: number) => new Cart(n)
  async equal<T>(
    other: T, // any cart
  ): Promise<boolean> { return false }
}
-- cart.test.ts --
import { Cart } from './cart'
let cart
beforeEach(() => { cart = Cart.of(2) })
it('size', () => { expect(cart.size).to.equal(2) })
it('new', () => { expect(() => new Cart(-1)).toThrow(RangeError) })
`
	suitetest.Check(t, "Cart.size", project, "Cart.of(2).size == 2")
	suitetest.Check(t, "Cart", project, "new Cart(-1) throws RangeError")
	suitetest.Check(t, "Cart.equal", project)
	for function, want := range map[string][2]string{
		"Cart":       {"class Cart {\n  constructor(private n: number)", "Makes one."},
		"Cart.size":  {"class Cart {\n  get size(): number", "Counts the items."},
		"Cart.of":    {"class Cart {\n  static of(n: number)", ""},
		"Cart.equal": {"class Cart {\n  async equal<T>(other: T): Promise<boolean>", ""},
	} {
		result := suitetest.Read(t, function, project)
		assert.Equal(t, want, [2]string{result.Signature, result.Description})
	}

	suitetest.Check(t, "Stack.peek", `-- stack.js --
function Stack(top) { this.top = top }
Stack.prototype.peek = function () { return this.top }
module.exports = Stack
-- test/stack.js --
var assert = require('assert'), Stack = require('../stack')
it('x', function () { assert.strictEqual(new Stack(1).peek(), 1) })`, "new Stack(1).peek() == 1")
}

func TestComponent(t *testing.T) {
	suitetest.Check(t, "Badge", "-- Badge.tsx --\nexport default function Badge({ n }) { return <b>{n}</b> }\n"+
		"-- Badge.test.tsx --\nimport Badge from './Badge'\nit('x', () => { expect(render(<Badge n={1} />)).toBe('1') })", "whole: it(…")
}

func TestWildcardTakesOnlyExports(t *testing.T) {
	for _, other := range []string{"import { f } from './index'\nexport const g = () => f(1)", "function f(n) {}\nfunction g() {}\nexport { g }"} {
		suitetest.Check(t, "f", `-- f.ts --
export function f(n: number) { return n }
-- g.ts --
`+other+`
-- index.ts --
export * from './f'
export * from './g'
-- f.test.ts --
import { f } from './index'
test('one', () => { expect(f(1)).toBe(2) })
`, "f(1) == 2")
	}
}

func TestRowsThatGiveNoValues(t *testing.T) {
	const test = "it.each([1, 2])('again', () => { prepare(); expect(f()).toBe(1) })"
	suitetest.Check(t, "f", "-- m.js --\nexport function f() {}\n-- m.test.js --\nimport {f} from './m'\n"+test, "whole: "+test)
}

func TestClassWithoutAName(t *testing.T) {
	suitetest.Check(t, "f", withTests("it('x', () => { const A = class { get() { return f(1) } }; expect(new A().get()).toBe(2) })"), "whole: it('x'…")
}

func TestRowsThatMayOrMayNotBeLists(t *testing.T) {
	const test = "it.each([Number.NaN, Number.EPSILON])('x', (n) => { expect(f(n)).toBe(n) })"
	suitetest.Check(t, "f", withTests(test), "whole: "+test)
}

func TestObjectWhosePartIsUpdated(t *testing.T) {
	for _, change := range []string{"delete o.n", "o.n++", "o['n'] *= 2"} {
		suitetest.Check(t, "f", withTests("it('x', () => { const o = {n: 1}; "+change+"; expect(f(o)).toBe(1) })"), "whole: it('x'…")
	}
}

func TestForInGivesNoNumbers(t *testing.T) {
	suitetest.Check(t, "f", withTests("it('x', () => { const xs = [5, 6]; for (const i in xs) expect(f(xs[i])).toBe(1) })"), "f(5) == 1", "f(6) == 1")
	suitetest.Check(t, "f", withTests("it('x', () => { for (const i in [5, 6]) expect(f(i)).toBe(1) })"), "whole: it('x'…")
}

func TestVarIsOneVariableInItsFunction(t *testing.T) {
	suitetest.Check(t, "f", withTests("it('x', () => { var a = 1; { var a = 2 } expect(f(a)).toBe(3) })"), "f(2) == 3")
	suitetest.Check(t, "f", withTests("it('x', () => { var a = 1; for (var a of g()) {} expect(f(a)).toBe(3) })"), "whole: it('x'…")
	suitetest.Check(t, "f", withTests("for (var a of [1, 2]) it('x', () => { expect(f(a)).toBe(3) })"), "whole: it('x'…")
	suitetest.Check(t, "f", withTests("it('x', () => { for (var a of [1, 2]) expect(f(a)).toBe(3) })"), "f(1) == 3", "f(2) == 3")
}

func TestRegexThatKeepsItsPlace(t *testing.T) {
	const test = "it('x', () => { const re = /a/%s; expect(f(re)).toBe(0); expect(f(re, 1)).toBe(1) })"
	suitetest.Check(t, "f", withTests(fmt.Sprintf(test, "i")), "f(/a/i) == 0", "f(/a/i, 1) == 1")
	suitetest.Check(t, "f", withTests(fmt.Sprintf(test, "g")), "whole: it('x'…")
}

func TestKeysThatAreNumbersHaveAnotherOrder(t *testing.T) {
	suitetest.Check(t, "f", withTests("it('x', () => { Object.keys({2: 0, 1: 0}).forEach((k, i) => { expect(f(k)).toBe(i) }) })"), "whole: it('x'…")
	suitetest.Check(t, "f", withTests("it('x', () => { Object.keys({2: 0, 1: 0}).forEach(k => { expect(f(k)).toBe(0) }) })"), `f("2") == 0`, `f("1") == 0`)
}

func TestParameterThatWouldHideAName(t *testing.T) {
	suitetest.Check(t, "f", withTests("it('x', () => { const y = Math.PI; expect(f(Math => y)).toBe(1) })"), "whole: it('x'…")
}
