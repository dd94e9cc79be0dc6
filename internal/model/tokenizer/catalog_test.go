package tokenizer

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reference is written by testdata/reference.py.
type reference struct {
	Texts        []string
	Vocabularies map[string]map[string]json.RawMessage
	Cases        map[string]struct {
		Vocabulary string
		Settings   map[string]json.RawMessage
		Counts     []int
	}
}

func readReference(t testing.TB, path string) *reference {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var r reference
	require.NoError(t, json.Unmarshal(data, &r))
	return &r
}

// file returns the tokenizer.json of a family.
func (r *reference) file(t testing.TB, family string) string {
	parts := maps.Clone(r.Vocabularies[r.Cases[family].Vocabulary])
	maps.Copy(parts, r.Cases[family].Settings)
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(parts))
	return out.String()
}

func folderWith(t testing.TB, content string) string {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "tokenizer.json"), []byte(content), 0o644))
	return folder
}

// catalog has every family of the reference.
func (r *reference) catalog(t testing.TB) *Catalog {
	sources := map[string]string{}
	for name, c := range r.Cases {
		if c.Vocabulary != "" {
			sources[name] = folderWith(t, r.file(t, name))
		}
	}
	catalog, err := OpenCatalog(t.Context(), Options{sources}, nil)
	require.NoError(t, err)
	return catalog
}

func TestCountsMatchTheReferences(t *testing.T) {
	r := readReference(t, "testdata/reference.json")
	catalog := r.catalog(t)
	for name, want := range r.Cases {
		counter, err := catalog.Find(name, nil)
		require.NoError(t, err)
		got, err := counter.Count(t.Context(), r.Texts)
		require.NoError(t, err)
		assert.Equal(t, want.Counts, got, name)
	}
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	file := filepath.Join(folderWith(t, "\ufeff"+readReference(t, "testdata/reference.json").file(t, "qwen2")), "tokenizer.json")
	catalog, err := OpenCatalog(t.Context(), Options{map[string]string{"qwen": file}}, nil)
	require.NoError(t, err)
	_, err = catalog.Find("Qwen/Qwen3-8B", nil)
	require.ErrorIs(t, err, ErrUnknown)
	require.ErrorContains(t, err, "cl100k_base, o200k_base, qwen")
}

func TestWhatCannotBeCountedExactlyIsRefused(t *testing.T) {
	r := readReference(t, "testdata/reference.json")
	for _, c := range []struct{ family, old, new, want string }{
		{"qwen2", `"BPE"`, `"Unigram"`, `model "Unigram"`},
		{"qwen2", `"NFC"`, `"Lowercase"`, "normalizer Lowercase"},
		{"qwen2", `"dropout":null`, `"dropout":0.1`, "dropout"},
		{"qwen2", `"Isolated"`, `"Contiguous"`, "pre-tokenizer Split"},
		{"qwen2", `|\\p{N}|`, `|\\p{N}(?=a)|`, "(?="},
		{"qwen2", `|\\p{N}|`, `|\\w+$|`, `it uses \w`},
		{"qwen2", `|\\p{N}|`, `|\\p{N}*|`, "the empty text"},
		{"qwen2", `"lstrip":false`, `"lstrip":true`, `"<think>"`},
		{"qwen2", `{"added`, `<html>{"added`, "as a tokenizer.json"},
		{"gpt2", `"add_prefix_space":false`, `"add_prefix_space":true`, "pre-tokenizer ByteLevel"},
		{"llama2", `"byte_fallback":true`, `"byte_fallback":false`, "byte_fallback"},
		{"llama2", `<0xF0>`, `<F0>`, "<0xF0>"},
		{"mistral", `"split":false`, `"split":true`, "pre-tokenizer Metaspace"},
	} {
		folder := folderWith(t, strings.ReplaceAll(r.file(t, c.family), c.old, c.new))
		_, err := OpenCatalog(t.Context(), Options{map[string]string{"ours": folder}}, nil)
		assert.ErrorContains(t, err, `"ours"`)
		assert.ErrorContains(t, err, c.want)
	}
	for name, want := range map[string]string{"o200k_base": "built in", "": "made of letters", "a": "no such file"} {
		_, err := OpenCatalog(t.Context(), Options{map[string]string{name: "missing/tokenizer.json"}}, nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(`{"added_tokens":[{"content":"<a>"}],"normalizer":{"type":"NFC"},"model":{"vocab":{"a":0,"aa":1},"merges":["a a"]},` +
		`"pre_tokenizer":{"type":"Sequence","pretokenizers":[{"type":"Split","behavior":"Isolated","pattern":{"Regex":"[^\\s]a?|\\s+"}},{"type":"ByteLevel"}]}}`)
	f.Fuzz(func(t *testing.T, content string) {
		tok, err := loadCounter(filepath.Join(folderWith(t, content), "tokenizer.json"))
		if err == nil {
			counts, err := tok.Count(t.Context(), []string{"aaa <a> 12\n\né"})
			require.NoError(t, err)
			require.Len(t, counts, 1)
		}
	})
}

func BenchmarkUnpack(b *testing.B) {
	for name, open := range map[string]func() *Tokenizer{"o200k": o200k, "cl100k": cl100k, "smollm2": SmolLM2} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				open()
			}
		})
	}
}

// BenchmarkHugeWord shows that the rate does not fall as a word grows.
func BenchmarkHugeWord(b *testing.B) {
	tok := o200k()
	for name, size := range map[string]int{"1MiB": 1 << 20, "8MiB": 8 << 20} {
		b.Run(name, func(b *testing.B) {
			word := strings.Repeat("a", size)
			b.SetBytes(int64(size))
			for b.Loop() {
				tok.Encode(word)
			}
		})
	}
}
