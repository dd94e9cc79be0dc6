package lang_test

import "testing"

func TestScriptAssertions(t *testing.T) {
	assertions(t, "typescript", map[string]string{
		"expect(f(1)).toEqual({a: 1});":                                "f(1) == {a: 1}",
		"expect(f(1)).to.deep.equal([1, 2])":                           "f(1) == [1, 2]",
		"expect(f(1)).to.be.true":                                      "f(1) == true",
		"expect(f(1)).not.toBe(2)":                                     "",
		"expect(f(1)).toEqual(expect.any(Number))":                     "",
		"expect(() => f(1)).toThrow('no')":                             "f(1) throws Error matching 'no'",
		"assert.throws(function () { f(1); }, TypeError)":              "f(1) throws TypeError",
		"assert.throws(() => f(1), 'my own message')":                  "",
		"expect(f(1)).to.not.equal(2)":                                 "",
		"expect(f(1)).toBeFalsy()":                                     "!f(1)",
		"expect(f(1)).rejects.toBe(2)":                                 "",
		"t.throws(() => f(1), {instanceOf: TypeError, message: 'no'})": "f(1) throws TypeError matching 'no'",
		"t.throws(() => f(1), {code: 3})":                              "",
		"t.is(f(a | b), c | d)":                                        "f(a | b) == (c | d)",
	})
}
