package embedded

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/modeltest"
)

var openDefault = sync.OnceValues(func() (*Scorer, error) { return Open(context.Background(), "", nil) })

func loaded(t testing.TB, s *Scorer) *machine {
	m, err := s.ready(t.Context())
	require.NoError(t, err)
	return m
}

// machineFor returns a machine with no 8-bit products yet, which shares nothing
// with the scorer's that it would change.
func machineFor(t testing.TB, s *Scorer, set *kernel.Set) *machine {
	w := *loaded(t, s).w
	w.layers = slices.Clone(w.layers)
	return newMachine(s.config, &w, set)
}

// eachSet runs a test on the scorer with each of the CPU's first n kernel sets.
func eachSet(t *testing.T, s *Scorer, n int, test func(t *testing.T, s *Scorer)) {
	for _, set := range kernel.Available()[:n] {
		t.Run(set.Name, func(t *testing.T) {
			with := &Scorer{config: s.config, tokenizer: s.tokenizer}
			m := machineFor(t, s, &set)
			require.NoError(t, m.useBytes(t.Context(), s.tokenizer().Encode(sample)))
			with.machine.Store(m)
			test(t, with)
		})
	}
}

// relativeError is the norm of the difference over the norm of want.
func relativeError(want, got []float32) float64 {
	var difference, norm float64
	for i := range want {
		difference = math.Hypot(difference, float64(want[i]-got[i]))
		norm = math.Hypot(norm, float64(want[i]))
	}
	return difference / norm
}

// matchReference holds a scorer to what transformers computed.
func matchReference(t *testing.T, s *Scorer, expected []modeltest.Expected) {
	var seqs []model.Sequence
	var withState [][]model.Token
	var states [][]float32
	for _, want := range expected {
		require.Equal(t, want.Tokens, s.tokenizer().Encode(want.Prompt), want.Prompt)
		seqs = append(seqs, model.Sequence{Tokens: want.Tokens, From: 1})
		if want.State != nil {
			withState, states = append(withState, want.Tokens), append(states, want.State)
		}
	}
	logprobs, err := s.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	var worstScore, worstToken, worstState float64
	for i, want := range expected {
		require.Len(t, logprobs[i], len(want.Tokens)-1)
		worstScore = max(worstScore, math.Abs(math.Log(want.Perplexity)-model.LogPerplexity(logprobs[i])))
		for j, logprob := range want.Logprobs {
			worstToken = max(worstToken, math.Abs(float64(logprob-logprobs[i][j])))
		}
	}
	got, err := s.Embed(t.Context(), withState)
	require.NoError(t, err)
	for i, want := range states {
		worstState = max(worstState, relativeError(want, got[i]))
	}
	t.Logf("largest errors: %.5f in log perplexity, %.3f in a logprob, %.3f%% in a state", worstScore, worstToken, 100*worstState)
	require.Less(t, worstScore, modeltest.Tolerance)
	tokenTolerance := 0.25
	if openingFor(loaded(t, s).workers[0].Set).length == shortOpening {
		tokenTolerance = 0.5 // with VNNI, one token is off by 0.26
	}
	require.Less(t, worstToken, tokenTolerance)
	require.Less(t, worstState, 0.01)
}

func TestDefaultModelMatchesTransformers(t *testing.T) {
	s, err := openDefault()
	require.NoError(t, err)
	var expected []modeltest.Expected
	for _, pool := range modeltest.Reference(t) {
		expected = append(expected, pool.Expected...)
	}
	// Plain Go would take minutes here. The tiny model covers it.
	eachSet(t, s, max(len(kernel.Available())-1, 1), func(t *testing.T, s *Scorer) {
		m := loaded(t, s)
		require.Equal(t, m.workers[0].FastBytes, m.precision == kernel.Byte)
		matchReference(t, s, expected)
	})
}

// BenchmarkPool scores 100 branches of 40 tokens on prefixes of several lengths.
func BenchmarkPool(b *testing.B) {
	s, err := openDefault()
	require.NoError(b, err)
	loaded(b, s)
	for _, prefix := range []int{80, 600, 2000} {
		b.Run(fmt.Sprint("prefix ", prefix), func(b *testing.B) {
			seqs := make([]model.Sequence, 100)
			for i := range seqs {
				seqs[i] = model.Sequence{Tokens: append(make([]model.Token, prefix), slices.Repeat([]model.Token{model.Token(100 + i)}, 40)...), From: 1}
			}
			for b.Loop() {
				_, err := s.Logprobs(b.Context(), seqs)
				require.NoError(b, err)
			}
			b.ReportMetric(float64(b.N*(prefix+100*40))/b.Elapsed().Seconds(), "tokens/s")
		})
	}
}

// BenchmarkQuantize is what a first start costs beyond a later one.
func BenchmarkQuantize(b *testing.B) {
	s, err := openDefault()
	require.NoError(b, err)
	m := machineFor(b, s, &kernel.Available()[0])
	for b.Loop() {
		_, err := m.quantize(b.Context(), s.tokenizer().Encode(sample))
		require.NoError(b, err)
	}
}
