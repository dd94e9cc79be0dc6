package lang_test

import "testing"

func TestJavaAssertions(t *testing.T) {
	assertions(t, "java", map[string]string{
		"assertEquals(Arrays.asList(1, 2), f(3));":                               "f(3) == Arrays.asList(1, 2)",
		"assertEquals(new HashMap<String, Long>(), f(3));":                       "f(3) == new HashMap<String, Long>()",
		`assertEquals("why", "a", f(3));`:                                        `f(3) == "a"`,
		`assertEquals(2, f(3), "why");`:                                          "f(3) == 2",
		"assertEquals(2.0, f(3), 0.1);":                                          "",
		"assertEquals(2.0, f(3), 0);":                                            "f(3) == 2.0",
		"assertThat(f(1), is(equalTo(2)));":                                      "f(1) == 2",
		"assertThat(f(1), is(not(2)));":                                          "",
		"assertThat(f(1)).usingRecursiveComparison().isEqualTo(x);":              "",
		`assertThatThrownBy(() -> f(1)).isInstanceOf(E.class).hasMessage("no");`: `f(1) throws E matching "no"`,
		"assertThatIOException().isThrownBy(() -> f(1));":                        "f(1) throws IOException",
		"assertThatNoException().isThrownBy(() -> f(1));":                        "",
		"assertThat(f(1)).isEqualTo(2);":                                         "f(1) == 2",
		"assertThrows(IOException.class, () -> f(1));":                           "f(1) throws IOException",
		`assert f(1) == 2 : "why";`:                                              "f(1) == 2",
	})
}
