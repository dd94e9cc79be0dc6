package embedded

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

// withBytes returns the fastest set, or plain Go, as one that prefers 8 bits.
func withBytes() *kernel.Set {
	sets := kernel.Available()
	sets[len(sets)-1].FastBytes = true
	return &sets[slices.IndexFunc(sets, func(s kernel.Set) bool { return s.FastBytes })]
}

func useCacheFolder(t *testing.T, folder string) {
	t.Setenv("XDG_CACHE_HOME", folder)
	t.Setenv("HOME", folder)
}

// start gives a machine its 8-bit weights, as a start of the process does, and
// returns its logprobs of the sample.
func start(t *testing.T, s *Scorer, m *machine) []float32 {
	tokens := s.tokenizer().Encode(sample)
	require.NoError(t, m.useBytes(t.Context(), tokens))
	with := &Scorer{config: s.config}
	with.machine.Store(m)
	logprobs, err := with.Logprobs(t.Context(), []model.Sequence{{Tokens: tokens[:100], From: 1}})
	require.NoError(t, err)
	return logprobs[0]
}

func TestDefaultModelPassesTheCheckThatItIsSpared(t *testing.T) {
	s, err := openDefault()
	require.NoError(t, err)
	for _, set := range slices.DeleteFunc(kernel.Available(), func(s kernel.Set) bool { return !s.FastBytes }) {
		m := machineFor(t, s, &set)
		m.w.fingerprint = "of another model"
		data, err := m.quantize(t.Context(), s.tokenizer().Encode(sample))
		require.NoError(t, err)
		require.NotZero(t, len(data), set.Name)
	}
}

func TestTinyBytesAreKeptAndRepaired(t *testing.T) {
	s, _ := openTiny(t, tinyFolder)
	useCacheFolder(t, t.TempDir())
	m := machineFor(t, s, withBytes())
	want := start(t, s, m)
	require.Equal(t, kernel.Byte, m.precision)

	path := newByteFile(m.c, m.w, withBytes(), nil).path
	first, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, want, start(t, s, machineFor(t, s, withBytes())))
	second, err := os.Stat(path)
	require.NoError(t, err)
	require.True(t, os.SameFile(first, second), "the second start made the weights again")

	whole := read(t, path, "")
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 0x40
	for _, damaged := range [][]byte{nil, whole[:5], whole[:len(whole)/2], flipped} {
		require.NoError(t, os.Remove(path))
		require.NoError(t, os.WriteFile(path, damaged, 0o644))
		require.Equal(t, want, start(t, s, machineFor(t, s, withBytes())))
		require.Equal(t, whole, read(t, path, ""))
	}

	useCacheFolder(t, path) // not a folder, so nothing can be kept
	require.Equal(t, want, start(t, s, machineFor(t, s, withBytes())))
}

func TestTinySensitiveModelRunsAsWithoutBytes(t *testing.T) {
	s, _ := openTiny(t, tinyFolder)
	useCacheFolder(t, t.TempDir())
	sensitive := func(set *kernel.Set) *machine {
		m := machineFor(t, s, set)
		m.w.norm = slices.Clone(m.w.norm)
		for i := range m.w.norm {
			m.w.norm[i] *= 40 // magnifies every error in the logits
		}
		return m
	}
	without := withBytes()
	without.FastBytes = false
	want := start(t, s, sensitive(without))
	for range 2 { // the second start reads the verdict
		m := sensitive(withBytes())
		require.Equal(t, want, start(t, s, m))
		require.Equal(t, kernel.Half, m.precision)
	}
}
