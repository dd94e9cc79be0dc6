package embedded

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/modeltest"
)

// tinyFolder is written by testdata/tiny_qwen2.py.
const tinyFolder = "testdata/tiny-qwen2"

func openTiny(t *testing.T, folder string) (*Scorer, []modeltest.Expected) {
	s, err := Open(t.Context(), folder, nil)
	require.NoError(t, err)
	loaded(t, s)
	var expected []modeltest.Expected
	require.NoError(t, json.Unmarshal(read(t, tinyFolder, "expected.json"), &expected))
	return s, expected
}

func read(t *testing.T, folder, name string) []byte {
	data, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return data
}

// tinyWith copies the tiny model, with one file changed.
func tinyWith(t *testing.T, name string, change func([]byte) []byte) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(tinyFolder)))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), change(read(t, folder, name)), 0o644))
	return folder
}

func TestTinyQwen2MatchesTransformers(t *testing.T) {
	s, expected := openTiny(t, tinyFolder)
	eachSet(t, s, len(kernel.Available()), func(t *testing.T, s *Scorer) { matchReference(t, s, expected) })
}

func TestTinyShardsOfOtherTypes(t *testing.T) {
	tensors, err := safetensors.Deserialize(read(t, tinyFolder, "model.safetensors"))
	require.NoError(t, err)
	folder := tinyWith(t, "model.safetensors", slices.Clone)
	require.NoError(t, os.Remove(filepath.Join(folder, "model.safetensors")))

	index := map[string]string{}
	for shard, dtype := range []safetensors.DType{safetensors.F32, safetensors.F16} {
		name, views := fmt.Sprint("shard", shard), map[string]safetensors.TensorView{}
		for i, tensor := range tensors.Tensors() {
			if i%2 != shard {
				continue
			}
			var data []byte
			for pair := range slices.Chunk(tensor.TensorView.Data(), 2) {
				if value := kernel.Float32(binary.LittleEndian.Uint16(pair)); dtype == safetensors.F32 {
					data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
				} else {
					data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(value).Bits())
				}
			}
			index[tensor.Name] = name
			views[tensor.Name], err = safetensors.NewTensorView(dtype, tensor.TensorView.Shape(), data)
			require.NoError(t, err)
		}
		file, err := safetensors.Serialize(views, nil)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), file, 0o644))
	}
	file, err := json.Marshal(map[string]any{"weight_map": index})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "model.safetensors.index.json"), file, 0o644))

	s, expected := openTiny(t, folder)
	matchReference(t, s, expected)
}

func TestTinyRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{"config.json", `"qwen2"`, `"gemma2"`, `the architecture "gemma2"`},
		{"config.json", `"silu"`, `"gelu"`, `the activation "gelu"`},
		{"config.json", `"rope_type": "default"`, `"rope_type": "yarn"`, `the rope scaling "yarn"`},
		{"config.json", `"use_sliding_window": false`, `"use_sliding_window": true`, "use_sliding_window"},
		{"config.json", `"intermediate_size": 72`, `"intermediate_size": 80`, "config.json implies [80 48]"},
		{"config.json", `"num_hidden_layers": 4`, `"num_hidden_layers": 5`, "lack the tensor model.layers.4."},
		{"config.json", `"num_attention_heads": 6`, `"num_attention_heads": 0`, "0 heads"},
		{"tokenizer.json", `"type":"BPE"`, `"type":"WordPiece"`, `tokenizer model "WordPiece"`},
		{"tokenizer.json", `"type":"NFC"`, `"type":"NFKC"`, "normalizer NFKC"},
		{"tokenizer.json", `|\\p{N}|`, `|\\d|`, `it uses \d`},
		{"model.safetensors", `"dtype"`, `"dtype"  `, "cut short or is not safetensors"},
	} {
		s, err := Open(t.Context(), tinyWith(t, c.file, func(data []byte) []byte {
			require.Contains(t, string(data), c.old)
			return []byte(strings.Replace(string(data), c.old, c.new, 1))
		}), nil)
		if err == nil {
			_, err = s.Check(t.Context())
		}
		assert.ErrorContains(t, err, c.want)
	}
}

func TestTinyIdentityFollowsTheWeights(t *testing.T) {
	original, _ := openTiny(t, tinyFolder)
	moved, _ := openTiny(t, tinyWith(t, "model.safetensors", slices.Clone))
	require.Equal(t, original.Info().Embedding, moved.Info().Embedding)

	damaged, expected := openTiny(t, tinyWith(t, "model.safetensors", func(data []byte) []byte {
		return append(data[:len(data)-2], 0xff, 0xff) // NaN
	}))
	require.NotEqual(t, original.Info().ID, damaged.Info().ID)
	_, err := damaged.Logprobs(t.Context(), []model.Sequence{{Tokens: expected[0].Tokens, From: 1}})
	require.ErrorContains(t, err, "weights are damaged")
}

// A tree spans several tiles and passes, and forks anywhere.
func TestTinyTreeEqualsEachSequenceAlone(t *testing.T) {
	s, _ := openTiny(t, tinyFolder)
	s.machine.Load().tiles = s.machine.Load().tiles[:3]
	rapid.Check(t, func(t *rapid.T) {
		var seqs []model.Sequence
		all := [][]model.Token{{}}
		for range rapid.IntRange(1, 8).Draw(t, "sequences") {
			stem := rapid.SampledFrom(all).Draw(t, "stem")
			stem = stem[:len(stem)-rapid.IntRange(0, len(stem)).Draw(t, "cut")]
			length := rapid.IntRange(max(1-len(stem), 0), 120).Draw(t, "length")
			tokens := slices.Concat(stem, rapid.SliceOfN(rapid.Int32Range(0, 3), length, length).Draw(t, "branch"))
			all = append(all, tokens)
			seqs = append(seqs, model.Sequence{Tokens: tokens, From: rapid.IntRange(1, len(tokens)).Draw(t, "from")})
		}
		logprobs, err := s.Logprobs(t.Context(), seqs)
		require.NoError(t, err)
		requireSkipsChangeNothing(t, s, seqs, logprobs)
		states, err := s.Embed(t.Context(), all[1:])
		require.NoError(t, err)
		for i, seq := range seqs {
			alone, err := s.Logprobs(t.Context(), []model.Sequence{{Tokens: seq.Tokens, From: 1}})
			require.NoError(t, err)
			require.Equal(t, alone[0][seq.From-1:], logprobs[i])
			alone, err = s.Embed(t.Context(), [][]model.Token{seq.Tokens})
			require.NoError(t, err)
			require.Equal(t, alone[0], states[i])
		}
	})
}

func requireSkipsChangeNothing(t *rapid.T, s *Scorer, seqs []model.Sequence, want [][]float32) {
	seqs = slices.Clone(seqs)
	for i, seq := range seqs {
		seqs[i].Skip = rapid.SliceOfN(rapid.Bool(), len(seq.Tokens), len(seq.Tokens)).Draw(t, "skip")
	}
	got, err := s.Logprobs(t.Context(), seqs)
	require.NoError(t, err)
	for i, seq := range seqs {
		for j := range want[i] {
			if !seq.Skips(seq.From + j) {
				require.Equal(t, want[i][j], got[i][j])
			}
		}
	}
}

func TestTinySharedPrefixIsComputedOnce(t *testing.T) {
	tree := newTree([][]model.Token{{1, 2, 3, 4}, {5}, {1, 2, 6}, {1, 2, 3, 4}, {1, 2}})
	require.Len(t, tree.rows, 6)
}

// longTree takes many passes.
func longTree(s *Scorer) *tree {
	var seqs [][]model.Token
	for i := range 300 {
		seqs = append(seqs, slices.Repeat([]model.Token{model.Token(i)}, len(s.machine.Load().tiles)*lanes/8))
	}
	return newTree(seqs)
}

func TestTinySmallRequestOvertakesALargeOne(t *testing.T) {
	s, expected := openTiny(t, tinyFolder)
	large, cancel := context.WithCancel(t.Context())
	defer cancel()
	var small sync.WaitGroup
	passes := 0
	err := s.machine.Load().run(large, longTree(s), &job{layers: 4, precision: kernel.Half, read: func(*pass) error {
		if passes++; passes == 1 {
			small.Go(func() {
				_, err := s.Logprobs(t.Context(), []model.Sequence{{Tokens: expected[0].Tokens, From: 1}})
				assert.NoError(t, err)
				cancel()
			})
		}
		return nil
	}})
	small.Wait()
	require.ErrorIs(t, err, context.Canceled, "the large request ended first, or did not stop")
}

func TestTinyBadSequencesAreRefused(t *testing.T) {
	s, _ := openTiny(t, tinyFolder)
	for _, seq := range []model.Sequence{
		{From: 1}, {Tokens: []model.Token{1, 2}}, {Tokens: []model.Token{1, 2}, From: 3},
		{Tokens: []model.Token{1, 384}, From: 1}, {Tokens: make([]model.Token, 2048), From: 1},
	} {
		_, err := s.Logprobs(t.Context(), []model.Sequence{seq})
		assert.Error(t, err)
	}
}
