package rust_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/suite/suitetest"
)

const source = `-- src/lib.rs --
pub fn f(n: i32) -> i32 { 2 * n }
pub struct V(u8);
impl V {
    pub fn new(n: u8) -> Option<Self> { Some(V(n)) }
    pub fn get(&self) -> u8 { self.0 }
    pub fn bump(&mut self) -> u8 { self.0 += 1; self.0 }
}
impl fmt::Debug for V { fn fmt(&self, f: &mut Formatter) -> fmt::Result { todo!() } }
impl fmt::Display for V { fn fmt(&self, f: &mut Formatter) -> fmt::Result { todo!() } }
impl FromStr for V { fn from_str(s: &str) -> Result<Self, E> { todo!() } }
impl Add for V { fn add(self, other: V) -> V { todo!() } }
pub trait Shout { fn shout(&self) -> String; }
`

func inModule(items string) string {
	return source + "#[cfg(test)]\nmod tests {\nuse super::*;\n" + items + "\n}\n-- Cargo.toml --\n"
}

func TestBodies(t *testing.T) {
	const whole = "whole: #[test] fn it…"
	for name, c := range map[string]struct {
		function, body string
		want           []string
	}{
		"macros":    {"f", `assert_eq!(2, f(1), "why {}", x); assert!(f(2) == 4); assert_ne!(f(3), 0);`, []string{"f(1) == 2", "f(2) == 4", "f(3) != 0"}},
		"panic":     {"f", `if super::f(1) != 2 { panic!("no") }`, []string{"f(1) == 2"}},
		"table":     {"f", `let cases = vec![("a", 1, 2), ("b", 2, 4)]; for (_, n, want) in cases.iter() { assert_eq!(f(*n), *want); }`, []string{"f(1) == 2", "f(2) == 4"}},
		"local":     {"f", `check(1, 2); fn check(n: i32, want: i32) { assert_eq!(f(n), want); }`, []string{"f(1) == 2"}},
		"handed on": {"f", `fn check(n: i32) { assert!(f(n) > 0); } (1..9).for_each(check);`, []string{whole}},
		"assigned":  {"V.get", `let mut v = V(0); v = "1".parse().unwrap(); assert_eq!(v.get(), 1);`, []string{whole}},
		"matches":   {"V.new", `assert!(matches!(V::new(1), Some(V(..))));`, []string{"matches!(V::new(1), Some(V(..)))"}},
		"method":    {"V.get", `let v = V::new(1).unwrap(); assert_eq!(v.get(), 1);`, []string{"V::new(1).unwrap().get() == 1"}},
		"display":   {"V.fmt", `assert_eq!(V(1).to_string(), "1"); assert_eq!(format!("{:?}", V(1)), "V");`, []string{`V(1).to_string() == "1"`}},
		"parse":     {"V.from_str", `let v: V = "1".parse().unwrap(); assert_eq!(v, V(1));`, []string{`"1".parse::<V>().unwrap() == V(1)`}},
		"operator":  {"V.add", `assert_eq!(V(1) + V(2), V(3));`, []string{"V(1) + V(2) == V(3)"}},
		"extension": {"Shout.shout", `assert_eq!("a".shout(), "A");`, []string{`"a".shout() == "A"`}},
		"mutable":   {"V.get", `let mut v = V(1); assert_eq!(v.bump(), 2); assert_eq!(v.get(), 2);`, []string{whole}},
		"inferred":  {"V.get", `let v: V = 1.into(); assert_eq!(v.get(), 1);`, []string{whole}},
		"captured":  {"f", `let n = 2; assert_eq!(f(1).to_string(), format!("{n}"));`, []string{whole}},
		"match":     {"V.get", `match V::new(1) { Some(v) => assert_eq!(v.get(), 1), None => panic!() }`, []string{whole}},
		"unseen":    {"f", `expect_that!(f(1) => is 2);`, []string{whole}},
	} {
		t.Run(name, func(t *testing.T) {
			suitetest.Check(t, c.function, inModule("#[test] fn it() { "+c.body+" }"), c.want...)
		})
	}
}

func TestItems(t *testing.T) {
	for name, c := range map[string]struct {
		items string
		want  []string
	}{
		"panics":     {`#[test] #[should_panic(expected = "low")] fn it() { f(-1); }`, []string{`f(-1) fails with panic matching "low"`}},
		"one panics": {`#[test] #[should_panic] fn it() { assert_eq!(f(1), 3); }`, []string{"whole: #[test] #[should_panic]…"}},
		"ignored":    {`#[test] #[ignore = "slow"] fn it() { assert_eq!(f(1), 3); }`, []string{"skip 16: is marked #[ignore]"}},
		"platform":   {`#[cfg(windows)] #[test] fn it() { assert_eq!(f(1), 3); }`, []string{"whole: #[cfg(windows)]…"}},
		"helper":     {`fn check(n: i32, want: i32) { assert_eq!(f(n), want) } #[tokio::test] async fn it() { check(1, 2); }`, []string{"f(1) == 2"}},
		"wrapper":    {`macro_rules! check { ($n:expr => $want:expr) => { assert_eq!(f($n * 2), $want) }; } #[test] fn it() { check!(1 + 1 => 8); }`, []string{"f((1 + 1) * 2) == 8"}},
		"maker": {`macro_rules! cases { ($($name:ident: $row:expr),* $(,)?) => { $(#[test] fn $name() { let (n, want) = $row; assert_eq!(f(n), want); })* } }
			cases! { one: (1, 2), two: (2, 4), }`, []string{"f(1) == 2", "f(2) == 4"}},
		"endless":   {`macro_rules! again { ($n:expr) => { again!($n); again!($n); } } #[test] fn it() { again!(f(1)); }`, []string{"setup: macro_rules! again…", "whole: #[test]…"}},
		"rstest":    {`#[rstest] #[case(1, 2)] #[case::two(2, 4)] fn it(#[case] n: i32, #[case] want: i32) { assert_eq!(f(n), want) }`, []string{"f(1) == 2", "f(2) == 4"}},
		"test_case": {`#[test_case(1 => 2 ; "one")] #[test_case(2 => 4)] fn it(n: i32) -> i32 { f(n) }`, []string{"f(1) == 2", "f(2) == 4"}},
		"namesake":  {`use other::f; #[test] fn it() { assert_eq!(f(1), 1); }`, []string{"skip 16: calls another f, which is not in these files"}},
	} {
		t.Run(name, func(t *testing.T) { suitetest.Check(t, "f", inModule(c.items), c.want...) })
	}
}

func TestPaths(t *testing.T) {
	suitetest.Check(t, "wrap", `-- src/text/wrap.rs --
		pub fn wrap(n: i32) -> i32 { n }
		#[cfg(test)] mod tests;
		-- src/text/wrap/tests.rs --
		#[test] fn near() { assert_eq!(super::wrap(1), 1); assert_eq!(crate::text::wrap(2), 2); }
		-- src/text/mod.rs --
		pub use self::wrap::wrap;
		mod wrap;
		-- src/lib.rs --
		mod text;
		pub mod prelude { pub use crate::text::*; }
		-- Cargo.toml --
[package]
name = "my-text"
		-- tests/it.rs --
		use my_text::prelude::{self, wrap as fold};
		#[test] fn far() { assert_eq!(fold(3), 3); assert_eq!(prelude::wrap(4), 4); assert_eq!(other::wrap(5), 0); }`,
		"wrap(1) == 1", "wrap(2) == 2", "wrap(3) == 3", "wrap(4) == 4")
}

func TestDocTests(t *testing.T) {
	const fence = "    /// ```"
	result := suitetest.Read(t, "V.get", "-- src/lib.rs --\npub struct V<T>(T);\nimpl<T> V<T> {\n    /// Gets it.\n    ///\n    /// # Examples\n    ///\n"+
		fence+"\n    /// # let v = V(1);\n    /// assert_eq!(v.get(), 1);\n"+fence+"\n"+
		fence+"should_panic\n    /// V(0).get();\n"+fence+"\n"+
		fence+"no_run\n    /// assert_eq!(V(2).get(), 3);\n"+fence+"\n"+
		fence+"text\n    /// V(3).get()\n"+fence+"\n"+
		"    #[inline]\n    pub fn get(\n        &self,\n    ) -> T { secret() }\n}\n")
	assert.Equal(t, []string{"V(1).get() == 1", "V(0).get() fails with panic", "skip 15: is a doc test that is marked no_run"}, suitetest.Shown(result))
	assert.Equal(t, "impl<T> V<T> {\n    pub fn get(&self) -> T", result.Signature)
	assert.Equal(t, 9, result.Examples[0].Origin.Line)
	assert.Contains(t, result.Description, "Gets it.")
	assert.NotContains(t, result.Description, "V(0)")
}

func TestOriginOfAMadeTest(t *testing.T) {
	origin := suitetest.Read(t, "f", inModule("macro_rules! t { ($name:ident, $n:expr) => { #[test] fn $name() { assert_eq!(f($n), 0); } } }\nt!(zero, 0);")).Examples[0].Origin
	assert.Equal(t, []any{"zero", []string{"tests"}, 17, 17}, []any{origin.Test, origin.Scope, origin.TestLine, origin.Line})
}

func FuzzRead(f *testing.F) {
	f.Add(`macro_rules! t { ($($n:ident: $e:expr),*) => { $(#[test] fn $n() { assert_eq!(f($e), 1); })* } } t!(a: 1, b: -2);`)
	f.Add("/// ```\n/// f(1);\n/// ```\n#[test_case(1 => 2; \"a\")] fn it(mut n: u8) -> u8 { for (a, _) in &[(1, 2)] { let x: V = a.parse()?; } f(n) }")
	f.Fuzz(func(t *testing.T, items string) {
		suitetest.Survives(t, "f", inModule(items))
	})
}

func TestTraitWithOneImplementation(t *testing.T) {
	suitetest.Check(t, "shout", `-- src/lib.rs --
pub trait Shout { fn shout(&self) -> String; }
impl Shout for str { fn shout(&self) -> String { todo!() } }
#[test]
fn loud() { assert_eq!("a".shout(), "A"); }
`, `"a".shout() == "A"`)
}

func TestDocTestThatAnAttributeOpens(t *testing.T) {
	const fence = "```"
	suitetest.Check(t, "f", "-- src/lib.rs --\n/// Doubles.\n"+
		`#[cfg_attr(feature = "std", doc = "`+fence+"\")]\n"+`#[cfg_attr(not(feature = "std"), doc = "`+fence+"ignore\")]\n"+
		"/// assert_eq!(f(1), 2);\n/// "+fence+"\n/// And f(2) too.\n/// "+fence+"\n/// assert_eq!(f(2), 4);\n/// "+fence+"\npub fn f(n: u8) -> u8 { 0 }\n",
		"f(1) == 2", "f(2) == 4")
}
