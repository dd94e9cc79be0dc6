package remote

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/internal/model"
)

func TestPlanCoversEveryPositionAndForcesOnlyWhatItMay(t *testing.T) {
	const unforcible = 0
	rapid.Check(t, func(t *rapid.T) {
		seqs := rapid.SliceOf(rapid.Custom(func(t *rapid.T) model.Sequence {
			tokens := rapid.SliceOfN(rapid.Int32Range(0, 2), 1, 8).Draw(t, "tokens")
			skip := rapid.OneOf(rapid.Just[[]bool](nil), rapid.SliceOfN(rapid.Bool(), len(tokens), len(tokens))).Draw(t, "skip")
			return model.Sequence{Tokens: tokens, From: rapid.IntRange(1, len(tokens)).Draw(t, "from"), Skip: skip}
		})).Draw(t, "seqs")
		steps, overlaps := plan(seqs, func(id model.Token) bool { return id != unforcible })

		// A position's value is the prefix that it was scored on.
		type place struct{ seq, at int }
		values := map[place]string{}
		for _, s := range steps {
			tokens := seqs[s.seq].Tokens
			require.GreaterOrEqual(t, s.from, seqs[s.seq].From)
			require.True(t, s.forced && !slices.Contains(tokens[s.from:s.to], unforcible) || !s.forced && s.to == s.from+1)
			for at := s.from; at < s.to; at++ {
				require.False(t, seqs[s.seq].Skips(at))
				values[place{s.seq, at}] = fmt.Sprint(tokens[:at+1])
			}
		}
		for _, l := range overlaps {
			for at := seqs[l.seq].From; at < l.upTo; at++ {
				values[place{l.seq, at}] = values[place{l.earlier, at}]
			}
		}
		for i, seq := range seqs {
			for at := seq.From; at < len(seq.Tokens); at++ {
				if !seq.Skips(at) {
					require.Equal(t, fmt.Sprint(seq.Tokens[:at+1]), values[place{i, at}])
				}
			}
		}
	})
}

func TestPlanScoresASharedPrefixOnce(t *testing.T) {
	var seqs []model.Sequence
	for branch := range model.Token(10) {
		seqs = append(seqs, model.Sequence{Tokens: append(slices.Repeat([]model.Token{1}, 51), branch, 2), From: 1})
	}
	steps, _ := plan(seqs, func(model.Token) bool { return true })
	scored := 0
	for _, s := range steps {
		scored += s.to - s.from
	}
	assert.Equal(t, 50+10*2, scored)
}

func TestPlanCutsALongRunIntoShortRequests(t *testing.T) {
	steps, _ := plan([]model.Sequence{{Tokens: make([]model.Token, 2*maxForced+2), From: 1}}, func(model.Token) bool { return true })
	assert.Equal(t, []step{{0, 1, maxForced + 1, true}, {0, maxForced + 1, 2*maxForced + 1, true}, {0, 2*maxForced + 1, 2*maxForced + 2, true}}, steps)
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
