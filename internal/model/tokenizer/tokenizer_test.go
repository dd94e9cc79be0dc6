package tokenizer

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/model"
	"exemplar/internal/model/hub"
	"exemplar/internal/model/modeltest"
)

// smolLMPattern is GPT-2's, with the effect of setting digits apart first.
const smolLMPattern = `\p{N}|'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?[^\s\p{L}\p{N}]+|\s+(?=\p{N})|\s+(?!\S)|\s+`

func TestBuiltInSmolLM2IsThePublishedOne(t *testing.T) {
	repo, err := hub.Open("HuggingFaceTB/SmolLM2-135M-Instruct", nil)
	require.NoError(t, err)
	path, err := repo.File(t.Context(), "tokenizer.json")
	require.NoError(t, err)
	tok, err := Load(path)
	require.NoError(t, err)
	require.Equal(t, tok.vocabulary, SmolLM2().vocabulary)
}

func awkwardText() *rapid.Generator[string] {
	parts := rapid.SampledFrom([]string{
		" ", "  ", "\n", "\r", "\t", "\u00a0", "\u2028", "'", "s", "RE", "ll", "the", "ing", "aaa", "é", "漢", "😀",
		"7", "½", "/", "A", "ǅ", "(", "==", "_", "\x00", "\x1c", "\u0301", "<|im_end|>",
	})
	return rapid.Map(rapid.SliceOf(parts), func(parts []string) string { return strings.Join(parts, "") })
}

func TestIdsMatchTransformers(t *testing.T) {
	tok := SmolLM2()
	for _, pool := range modeltest.Reference(t) {
		var prompts []string
		var want [][]model.Token
		for _, e := range pool.Expected {
			prompts, want = append(prompts, e.Prompt), append(want, e.Tokens)
		}
		got, err := tok.EncodeAll(t.Context(), prompts)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// splitChecker returns a check that the scanners cut where their patterns do.
func splitChecker() func(t require.TestingT, text string) {
	scanners := map[*regexp2.Regexp]func(string) int{
		regexp2.MustCompile(smolLMPattern): splitSmolLM,
		regexp2.MustCompile(qwen2Pattern):  splitQwen2,
		regexp2.MustCompile(llama3Pattern): splitLlama3,
		regexp2.MustCompile(o200kPattern):  splitO200k,
	}
	return func(t require.TestingT, text string) {
		for pattern, split := range scanners {
			for rest := text; rest != ""; rest = rest[split(rest):] {
				match, err := pattern.FindStringMatch(rest)
				require.NoError(t, err)
				require.Equal(t, match.String(), rest[:split(rest)], "%q by %s", rest, pattern)
			}
		}
	}
}

func TestScannersMatchTheirPatterns(t *testing.T) {
	check := splitChecker()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			check(t, awkwardText().Draw(t, "text"))
		}
	})
}

func TestJoinEqualsMergingOnePairAtATime(t *testing.T) {
	tok := SmolLM2()
	rapid.Check(t, func(t *rapid.T) {
		var symbols []model.Token
		for _, b := range []byte(awkwardText().Draw(t, "text") + "ab") {
			symbols = append(symbols, tok.bytes[b])
		}
		want := slices.Clone(symbols)
		for {
			at, best := -1, merge{}
			for i := range len(want) - 1 {
				if m, ok := tok.merges.get(want[i], want[i+1]); ok && (at < 0 || m.rank < best.rank) {
					at, best = i, m
				}
			}
			if at < 0 {
				break
			}
			want = slices.Replace(want, at, at+2, best.into)
		}
		require.Equal(t, want, symbols[:tok.join("", symbols)])
	})
}

func spell(tok *Tokenizer, text string) string {
	var spelled strings.Builder
	for _, id := range tok.Encode(text) {
		spelled.WriteString(tok.Spell(id))
	}
	return spelled.String()
}

func TestLongRunsAndMissingBytes(t *testing.T) {
	tok := SmolLM2()
	long := strings.Repeat("é", maxPiece/2+9) + strings.Repeat(" ", 1<<17)
	require.True(t, long == spell(tok, long))
	require.Equal(t, "ab", spell(tok, "a\x04\x06\x13\x14\x16\x1db"))
}

func isLater(r rune) bool {
	like, _ := firstCharacter(string(r))
	return like != r
}

func TestLaterCharactersSplitAsInTheReferences(t *testing.T) {
	text := "a\u1c8a\U0002ebf0\u0897b(\U00010d40"
	require.Equal(t, len("a\u1c8a\U0002ebf0\u0897b"), splitO200k(text))
	require.Equal(t, len("a\u1c8a\U0002ebf0"), splitCL100k(text))
	require.Equal(t, 1, splitSmolLM("(\U00010d40"))
}

func FuzzEncode(f *testing.F) {
	tok, check := SmolLM2(), splitChecker()
	f.Add("def f(x):\n\n    return 'it''s'  1 \u00a0é\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		known := slices.DeleteFunc([]byte(text), func(b byte) bool { return tok.bytes[b] == none })
		require.Equal(t, string(known), spell(tok, text))
		// The regexp engine knows only Go's Unicode.
		if utf8.ValidString(text) && !strings.ContainsFunc(text, isLater) {
			check(t, text)
		}
	})
}
