package lang_test

import "testing"

func TestPythonAssertions(t *testing.T) {
	assertions(t, "python", map[string]string{
		"assert 2 == f(1), why":                                     "f(1) == 2",
		"self.assertEqual([1], f(1), msg='why')":                    "f(1) == [1]",
		"self.assertEqual(f(1) or 2, 3)":                            "(f(1) or 2) == 3",
		"self.assertEqual(*f(1), 2)":                                "",
		"self.assertIn(f(1), a + b)":                                "f(1) in (a + b)",
		"self.assertAlmostEqual(f(1), 2, places=None)":              "round(f(1) - 2, 7) == 0",
		"self.assertAlmostEqual(f(1), 2 - e, None, 'why', 0.5)":     "abs(f(1) - (2 - e)) <= 0.5",
		"self.assertRaises(KeyError, f, 1, k=2)":                    "f(1, k=2) raises KeyError",
		"self.assertRaisesRegex(KeyError, 'no', lambda: f(1))":      "f(1) raises KeyError matching 'no'",
		"with pytest.raises(KeyError, match='no'):\n    f(1)":       "f(1) raises KeyError matching 'no'",
		"with pytest.raises(KeyError):\n    g()\n    f(1)":          "",
		"with pytest.raises(AssertionError):\n    assert f(2) == 7": "",
		"self.assertCountEqual(f(1), [[1]])":                        "",
	})
}
