package remote

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/model"
)

// forcing is a llama.cpp whose logprobs depend on every token so far, and which
// cannot be made to generate token 0. It notes how many tokens each request forces.
func forcing(t *testing.T, forced *[]int) *llamaDialect {
	var mu sync.Mutex
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Prompt  []model.Token
			Grammar string
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&req))
		var content []generated
		for _, digits := range regexp.MustCompile(`\d+`).FindAllString(req.Grammar, -1) {
			id, _ := strconv.Atoi(digits)
			assert.NotZero(t, id)
			top := []generated{{Logprob: new(logprobOf(append(req.Prompt, 0)))}}
			req.Prompt = append(req.Prompt, model.Token(id))
			content = append(content, generated{model.Token(id), new(logprobOf(req.Prompt)), top})
		}
		mu.Lock()
		defer mu.Unlock()
		*forced = append(*forced, len(content))
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"logprobs": map[string]any{"content": content}}}})
	}))
	t.Cleanup(front.Close)
	s, err := newServer("", front.URL, Options{Timeout: time.Minute, MaxTokensInFlight: 4096}, newMetrics(nil))
	require.NoError(t, err)
	t.Cleanup(s.Close)
	d := &llamaDialect{server: s, slots: 4, harmless: 1}
	d.pieces.set(0, "\xe6")
	for id := range model.Token(12) {
		d.pieces.set(id+1, "x")
	}
	return d
}

func logprobOf(tokens []model.Token) float32 {
	return -1 - float32(crc32.ChecksumIEEE(fmt.Append(nil, tokens))%10000)/100
}

func TestForcingScoresEveryPositionAndForcesOnlyWhatItMay(t *testing.T) {
	d := forcing(t, new([]int))
	rapid.Check(t, func(t *rapid.T) {
		seqs := rapid.SliceOf(rapid.Custom(func(t *rapid.T) model.Sequence {
			tokens := rapid.SliceOfN(rapid.Int32Range(0, 2), 1, 8).Draw(t, "tokens")
			skip := rapid.OneOf(rapid.Just[[]bool](nil), rapid.SliceOfN(rapid.Bool(), len(tokens), len(tokens))).Draw(t, "skip")
			return model.Sequence{Tokens: tokens, From: rapid.IntRange(1, len(tokens)).Draw(t, "from"), Skip: skip}
		})).Draw(t, "seqs")
		got, err := d.score(t.Context(), d.gate, seqs)
		require.NoError(t, err)
		for i, seq := range seqs {
			for at := seq.From; at < len(seq.Tokens); at++ {
				if !seq.Skips(at) {
					require.InDelta(t, logprobOf(seq.Tokens[:at+1]), got[i][at-seq.From], 1e-4)
				}
			}
		}
	})
}

func TestForcingScoresASharedPrefixOnce(t *testing.T) {
	var seqs []model.Sequence
	for branch := range model.Token(10) {
		seqs = append(seqs, model.Sequence{Tokens: append(slices.Repeat([]model.Token{1}, 51), branch+1, 2), From: 1})
	}
	var forced []int
	d := forcing(t, &forced)
	_, err := d.score(t.Context(), d.gate, seqs)
	require.NoError(t, err)
	assert.ElementsMatch(t, append(slices.Repeat([]int{2}, 9), maxForced, 52-maxForced), forced)
}

func TestForcingCutsALongRunIntoShortRequestsAndLeavesOutWhatIsSkipped(t *testing.T) {
	var forced []int
	d := forcing(t, &forced)
	seq := model.Sequence{Tokens: slices.Repeat([]model.Token{1}, 2*maxForced+3), From: 1, Skip: make([]bool, 2*maxForced+3)}
	seq.Skip[len(seq.Skip)-1] = true
	_, err := d.score(t.Context(), d.gate, []model.Sequence{seq})
	require.NoError(t, err)
	assert.Equal(t, []int{maxForced, maxForced, 1}, forced)
}

func TestWhatMayStandInAGrammar(t *testing.T) {
	for _, piece := range []string{"def", " é", "\n", "<", "[]", "[:]", "<<", ">>>"} {
		assert.True(t, forcible(piece), "%q", piece)
	}
	for _, piece := range []string{"", "\xe6", " \xf0\x9f", "\xbc", "\x00", "a\x00", "</s>", "<|im_end|>", " <EOT>", "[INST]"} {
		assert.False(t, forcible(piece), "%q", piece)
	}
}

func FuzzCutMarkersLeavesNoneAndLosesNoText(f *testing.F) {
	f.Add("a<s><s>b<|é|>[INST]x[/INST]<a<s>[control_8]<|reserved_0|>")
	f.Fuzz(func(t *testing.T, text string) {
		parts := cutMarkers(text)
		require.Equal(t, text, strings.Join(parts, ""))
		for i, part := range parts {
			if i > 0 {
				part = anchor + part
			}
			require.NotRegexp(t, marker, part)
		}
	})
}
