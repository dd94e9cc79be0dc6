package lang_test

import "testing"

func TestRustAssertions(t *testing.T) {
	assertions(t, "rust", map[string]string{
		`assert_eq!(0.5, f("xy"), "why {}", 1);`: `f("xy") == 0.5`,
		"assert_eq!(f::<A, B>(1), 1..3);":        "f::<A, B>(1) == (1..3)",
		"assert!(f(1).is_err());":                "f(1).is_err()",
		"assert_delta!(0.5, f(1), 0.001);":       "",
	})
}
