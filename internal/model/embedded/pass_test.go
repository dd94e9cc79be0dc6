package embedded

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

func TestSplitStopsWhereTilesAreFullest(t *testing.T) {
	// Each sequence has 48 early rows and 16 others, so that tiles of the two kinds seldom fill together.
	var seqs [][]model.Token
	for i := range 4 {
		seqs = append(seqs, slices.Repeat([]model.Token{model.Token(i)}, 64))
	}
	for _, c := range []struct{ tiles, depth, early, rest int }{
		{tiles: 3, depth: 48, early: 64, rest: 16},
		{tiles: 6, depth: 48, early: 128, rest: 32},
		{tiles: 7, depth: 48, early: 128, rest: 32},
		{tiles: 8, depth: 48, early: 192, rest: 64},
		{tiles: 7, depth: 0, early: 0, rest: 224},
	} {
		early, rest := newTree(seqs).split(0, c.tiles, c.depth)
		require.Equal(t, []int{c.early, c.rest}, []int{len(early), len(rest)}, "%+v", c)
	}
}

// The layers' tiles are all full, while the head's, which part at another position, are not.
func TestTinyHeadTakesAFullPass(t *testing.T) {
	s, _ := openTiny(t, tinyFolder)
	eachSet(t, s, len(kernel.Available()), func(t *testing.T, s *Scorer) {
		branch := func(stem, token int) model.Sequence {
			tokens := append(make([]model.Token, stem), slices.Repeat([]model.Token{model.Token(token)}, lanes+1)...)
			return model.Sequence{Tokens: tokens, From: 1}
		}
		seqs := []model.Sequence{branch(shortOpening/2, 1)}
		for i := range len(loaded(t, s).tiles) - 3 {
			seqs = append(seqs, branch(longOpening+i/256, 1+i%256))
		}
		together, err := s.Logprobs(t.Context(), seqs)
		require.NoError(t, err)
		alone, err := s.Logprobs(t.Context(), seqs[:1])
		require.NoError(t, err)
		require.Equal(t, alone[0], together[0])
	})
}
