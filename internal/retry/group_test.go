package retry

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestKinds(t *testing.T) {
	// Each group is one kind, as pairs of expected and given results.
	groups := [][][2]string{
		{{"1", "raised KeyError: 'a'"}, {"'x'", "raised KeyError: 'bc'"}},
		{{"1", "raised TypeError"}},
		{{"1", "2"}, {"-7", "-6"}},
		{{"1", "0"}},
		{{"3", "-3"}},
		{{"1.5", "1.49"}},
		{{"'a'", "None"}},
		{{"True", "False"}},
		{{"False", "True"}},
		{{"'API'", "'api'"}, {`"Tom"`, `"tom"`}},
		{{"'1,963 years'", "'1963 years'"}, {"'2,000'", "'2000'"}},
		{{"'1 minute'", "'1 minutes'"}, {"'1 day and 1 hour'", "'1 day and 1 hours'"}},
		{{"[1, 2]", "[2, 1]"}},
		{{"'a.org'", "'a.org/'"}, {"'" + strings.Repeat("x.", 3000) + "b'", "'" + strings.Repeat("x.", 3000) + "b/'"}},
	}
	seen := map[string]bool{}
	for _, group := range groups {
		kind := kindOf(Case{Expected: group[0][0], Gave: group[0][1]})
		assert.False(t, seen[kind], kind)
		seen[kind] = true
		for _, pair := range group {
			assert.Equal(t, kind, kindOf(Case{Expected: pair[0], Gave: pair[1]}))
		}
	}
}

func TestEveryFailureIsOfOneKindWhichItsSmallestStandsFor(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune(`a1'é ,\`)), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		var cases []Case
		for range rapid.IntRange(0, 20).Draw(t, "cases") {
			cases = append(cases, Case{text.Draw(t, "input"), text.Draw(t, "expected"), false, rapid.Bool().Draw(t, "failed"), text.Draw(t, "gave")})
		}
		firsts := map[string]Case{}
		for _, kind := range Group(cases) {
			first := cases[kind.First]
			assert.NotContains(t, firsts, kindOf(first))
			firsts[kindOf(first)] = first
			assert.True(t, utf8.ValidString(Brief().Remark(first, kind.Alike)))
		}
		for _, c := range cases {
			if first := firsts[kindOf(c)]; c.Failed {
				assert.True(t, first.Failed)
				assert.LessOrEqual(t, sizeOf(first), sizeOf(c))
			}
		}
	})
}

func TestLongOutputIsShortenedAroundTheDifference(t *testing.T) {
	same := strings.Repeat("é0123456789", 20)
	assert.Equal(t, "…é0123456789é0123456789Xé0123456789é0123456789…", Full().shorten("'"+same+"X"+same+"'", `"`+same+"Y"+same+`"`))
	assert.Equal(t, strings.Repeat("a", maxShown)+"…", Full().shorten(strings.Repeat("a", 1000), "b"))
	assert.Equal(t, "…456789Xé0123…", Brief().shorten("'"+same+"X"+same+"'", `"`+same+"Y"+same+`"`))
	assert.Equal(t, `a\nb`, Full().shorten("a\nb", ""))
}

// BenchmarkGroup groups 1,000 failures among 2,000 cases.
func BenchmarkGroup(b *testing.B) {
	var cases []Case
	for i := range 2000 {
		url := fmt.Sprintf("http://host%d.org/page?id=%d", i%37, i)
		cases = append(cases, Case{"clean('" + url + "')", "'" + url + "'", false, i%2 == 0, "'" + url[:20+i%7] + "'"})
	}
	for b.Loop() {
		Group(cases)
	}
}
