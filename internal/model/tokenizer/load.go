package tokenizer

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/model"
)

// file is the part of tokenizer.json that decides the ids.
type file struct {
	Normalizer    step `json:"normalizer"`
	PreTokenizer  step `json:"pre_tokenizer"`
	PostProcessor step `json:"post_processor"`
	Model         struct {
		Type         string         `json:"type"`
		IgnoreMerges bool           `json:"ignore_merges"`
		Vocab        jsontext.Value `json:"vocab"`
		Merges       []mergeRule    `json:"merges"`
	} `json:"model"`
}

type step struct {
	Type             string         `json:"type"`
	PreTokenizers    []step         `json:"pretokenizers"`
	IndividualDigits bool           `json:"individual_digits"`
	AddPrefixSpace   bool           `json:"add_prefix_space"`
	UseRegex         bool           `json:"use_regex"`
	SpecialTokens    map[string]any `json:"special_tokens"`
	Pattern          struct {
		Regex string `json:"Regex"`
	} `json:"pattern"`
}

// String names a step with the settings that change its output.
func (s step) String() string {
	switch s.Type {
	case "":
		return "none"
	case "Sequence":
		return fmt.Sprint(s.PreTokenizers)
	case "Digits":
		return fmt.Sprintf("Digits(individual=%t)", s.IndividualDigits)
	case "ByteLevel":
		return fmt.Sprintf("ByteLevel(regex=%t prefix_space=%t)", s.UseRegex, s.AddPrefixSpace)
	case "Split":
		return "Split(" + s.Pattern.Regex + ")"
	}
	return s.Type
}

// mergeRule is written as "a b" or as ["a", "b"].
type mergeRule [2]string

func (m *mergeRule) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[2]string)(m))
	}
	token, err := dec.ReadToken()
	m[0], m[1], _ = strings.Cut(token.String(), " ")
	return err
}

// Load reads a tokenizer.json. One of another kind is refused, by the name of
// the part that differs.
func Load(path string) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var f file
	if err := json.Unmarshal(data, &f, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	t := &Tokenizer{nfc: f.Normalizer.Type == "NFC"}
	if t.split, err = f.splitter(); err != nil {
		return nil, fmt.Errorf("%w is not supported: the tokenizer must be of SmolLM2's or Qwen2's kind", err)
	}
	if err := t.index(&f); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return t, nil
}

// splitter returns the file's scanner, or the part that this package lacks.
func (f *file) splitter() (func(string) int, error) {
	switch post := f.PostProcessor; {
	case f.Model.Type != "BPE":
		return nil, fmt.Errorf("tokenizer model %q", f.Model.Type)
	case f.Model.IgnoreMerges:
		return nil, errors.New("BPE with ignore_merges")
	case f.Normalizer.Type != "" && f.Normalizer.Type != "NFC":
		return nil, fmt.Errorf("normalizer %s", f.Normalizer.Type)
	case post.Type != "" && post.Type != "ByteLevel" && (post.Type != "TemplateProcessing" || len(post.SpecialTokens) > 0):
		return nil, fmt.Errorf("post-processor %s", post.Type)
	}
	switch f.PreTokenizer.String() {
	case "[Digits(individual=true) ByteLevel(regex=true prefix_space=false)]":
		return splitSmolLM, nil
	case "[Split(" + qwen2Pattern + ") ByteLevel(regex=false prefix_space=false)]":
		return splitQwen2, nil
	}
	return nil, fmt.Errorf("pre-tokenizer %s", f.PreTokenizer)
}

func (t *Tokenizer) index(f *file) error {
	vocab := make(map[string]model.Token, len(f.Model.Merges)+512)
	if err := json.Unmarshal(f.Model.Vocab, &vocab); err != nil {
		return err
	}
	// The file writes each byte as a printable character: itself where it is
	// one, and otherwise the next unused from U+0100 on.
	var byteOf [512]byte
	unused := rune(256)
	for b := range rune(256) {
		r := b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			r, unused = unused, unused+1
		}
		byteOf[r], t.bytes[b] = byte(b), none
		if id, ok := vocab[string(r)]; ok {
			t.bytes[b] = id
		}
	}

	t.words = make([]string, len(vocab))
	var raw []byte
	for word, id := range vocab {
		if id < 0 || int(id) >= len(vocab) {
			return fmt.Errorf("token id %d lies outside the vocabulary of %d", id, len(vocab))
		}
		raw = raw[:0]
		for _, r := range word {
			raw = append(raw, byteOf[int(r)%len(byteOf)])
		}
		t.words[id] = string(raw)
	}

	t.merges = make(map[uint64]merge, len(f.Model.Merges))
	for rank, rule := range f.Model.Merges {
		left, hasLeft := vocab[rule[0]]
		right, hasRight := vocab[rule[1]]
		into, hasInto := vocab[rule[0]+rule[1]]
		if !hasLeft || !hasRight || !hasInto {
			return fmt.Errorf("merge %q names a token that the vocabulary lacks", rule)
		}
		t.merges[pair(left, right)] = merge{uint32(rank), into}
	}
	return nil
}
