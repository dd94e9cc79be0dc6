package lang_test

import "testing"

func TestGoAssertions(t *testing.T) {
	assertions(t, "go", map[string]string{
		"assert.Equal(t, 2, f(1))":                   "f(1) == 2",
		`require.Equal(t, f(1), []int{1, 2}, "why")`: "f(1) == []int{1, 2}",
		"assert.Equal(2, f(1))":                      "f(1) == 2",
		"assert.Panics(t, func() { f(1) })":          "f(1) fails with panic",
		"assert.InDelta(t, 2, f(1), 0.1)":            "",
	})
}
