package trait

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/prompt"
)

func say(description string, c prompt.Case) (said []string) {
	x := NewIndex(description)
	for _, n := range x.Add(c) {
		said = append(said, x.Traits[n].String())
	}
	return said
}

func TestTraitsOfCases(t *testing.T) {
	for text, want := range map[string][]string{
		"f([]) == 0":                  {"argument 1 is empty", "argument 1 is empty when the result is zero"},
		"f([3, -1, 3]) == [3, -1, 3]": {"the result is the same as argument 1", "argument 1 is a palindrome", "an item of argument 1 is negative", "argument 1 has its least inside"},
		"f(17, 2.5) == True":          {"argument 1 is prime in absolute value", "argument 2 ends in .5", "argument 1 is above argument 2"},
		"f('Ab, c', 'c') == None":     {"argument 1 starts with an upper-case vowel", "argument 1 holds punctuation", "argument 2 comes last in argument 1", "the length of argument 1 is above the length of argument 2"},
		"f({'a': 1}) == 41":           {"argument 1 is a mapping", "argument 1 has length 1", "the result is of size 41, within one of a number in the description"},
		"f(n=12, by=4) == math.pi":    {"argument 1 is a multiple of argument 2", "the result is an expression"},
	} {
		input, output, _ := strings.Cut(text, " == ")
		assert.Subset(t, say("Up to 40.", prompt.Case{Text: text, Input: input, Output: output}), want, text)
	}
	assert.Contains(t, say("", prompt.Case{Input: "f(0)", Raises: "ValueError"}), "argument 1 is zero when the result is an exception")
	assert.Subset(t, say("", prompt.Case{Text: "f(-3) > 0"}), []string{"argument 1 is negative", "the result has wording not yet shown"})
}

func TestLiteralsOfEveryLanguageReadAlike(t *testing.T) {
	want := say("", prompt.Case{Input: `f([1, 2], 'a', None)`, Output: "True"})
	for _, input := range []string{
		`f([1, 2n], "a", null)`, "F([]int{1, 2}, `a`, nil)", `f(List.of(1L, 2L), "a", null)`, `f(new int[] {1, 2}, "a", null)`,
		`f(vec![1, 2], "a".to_string(), None)`, `Solution().f((1,2,), r"a", x=None)`,
	} {
		assert.Equal(t, want, say("", prompt.Case{Input: input, Output: "true"}), input)
	}
}

func TestDescribeLeavesOutWhatSaysLittle(t *testing.T) {
	empty := Trait{subject: 1, family: length}
	narrow, novel := empty, Trait{family: identity}
	narrow.outcome = isTrue
	require.Equal(t, []string{"argument 1 is empty"}, Describe([]Trait{novel, narrow, empty}))
	require.Equal(t, []string{"the result is a value not yet shown"}, Describe([]Trait{novel}))
}

func FuzzAdd(f *testing.F) {
	f.Add(`f([1, -2.5e300, 'a\'', {1: (2,)}], x=None)`, `[[True], "é"]`)
	f.Add(strings.Repeat("[", 5000), `'\`)
	f.Add("f([1e308, 1e308], -inf, -1e308)", "1"+strings.Repeat("0", 400))
	f.Fuzz(func(t *testing.T, input, output string) {
		c := prompt.Case{Text: input + " == " + output, Input: input, Output: output}
		x := NewIndex(output)
		first := x.Add(c)
		require.Equal(t, first, x.Add(c))
		for _, trait := range x.Traits {
			require.NotContains(t, trait.String(), "%!")
			require.Positive(t, trait.Weight())
		}
	})
}
