package mlp

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// patched overwrites bytes of a file, and makes its checksum right again.
func patched(file []byte, at int, patch []byte) []byte {
	body := slices.Clone(file[:len(file)-sha256.Size])
	copy(body[at%len(body):], patch)
	sum := sha256.Sum256(body)
	return append(body, sum[:]...)
}

func TestFileRoundTrip(t *testing.T) {
	n := smallNetwork(t, 3)
	read, err := Read(bytes.NewReader(n.Bytes()))
	require.NoError(t, err)
	assert.Equal(t, n, read)
}

func TestTheLargestNetworkIsWithinTheFileLimit(t *testing.T) {
	n := smallNetwork(t, 2)
	n.embedding, n.layers[0].weights = strings.Repeat("x", maxEmbedding), newMatrix(maxWidth, 256)
	assert.Less(t, len(n.Bytes()), MaxFileSize)
}

func TestAnyDamageIsRefused(t *testing.T) {
	file := smallNetwork(t, 3).Bytes()
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(file)-1).Draw(t, "at")
		flipped := slices.Clone(file)
		flipped[at] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		for _, damaged := range [][]byte{flipped, file[:at], slices.Concat(file, file[at:])} {
			_, err := Read(bytes.NewReader(damaged))
			require.ErrorIs(t, err, ErrBadFile)
		}
	})
}

func TestRefusalsNameTheCause(t *testing.T) {
	file := smallNetwork(t, 3).Bytes()
	word := func(v uint32) []byte { return binary.LittleEndian.AppendUint32(nil, v) }
	for want, bad := range map[string][]byte{
		"not written by":      []byte(`{"weights": []}`),
		"cut short":           file[:20],
		"checksum":            file[:1000],
		"version 2":           patched(file, 12, word(2)),
		"width of 4294967295": patched(file, 16, word(math.MaxUint32)),
		"its header":          patched(file, 20, word(math.MaxUint32)),
		"printable text":      patched(file, headerSize, []byte{0}),
		"finite":              patched(file, len(file)-sha256.Size-4, word(math.Float32bits(float32(math.Inf(1))))),
	} {
		_, err := Read(bytes.NewReader(bad))
		assert.ErrorContains(t, err, want)
	}
	_, err := Read(io.MultiReader(bytes.NewReader(file), rand.Reader))
	assert.ErrorIs(t, err, ErrBadFile, "a stream with no end")
}

// FuzzRead patches a good file and seals it, or no input would get past the checksum.
func FuzzRead(f *testing.F) {
	file := smallNetwork(f, 2).Bytes()
	f.Add(uint16(0), file[:headerSize+sha256.Size])
	f.Add(uint16(16), []byte{1, 0, 0, 0, 17, 4})
	f.Add(uint16(100), []byte{0xff, 0xff, 0x7f, 0x7f})
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		for _, input := range [][]byte{patch, patched(file, int(at), patch)} {
			n, err := Read(bytes.NewReader(input))
			if err != nil {
				require.ErrorIs(t, err, ErrBadFile)
				continue
			}
			require.True(t, bytes.Equal(input, n.Bytes()))
			require.Len(t, n.Predict([][]float32{{1, 2}, {3, 4}}), 2)
		}
	})
}
