package tokenizer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/model"
)

// file is the part of tokenizer.json that decides the ids.
type file struct {
	AddedTokens   []addedToken `json:"added_tokens"`
	Normalizer    step         `json:"normalizer"`
	PreTokenizer  step         `json:"pre_tokenizer"`
	PostProcessor step         `json:"post_processor"`
	Model         struct {
		Type         string         `json:"type"`
		Dropout      float64        `json:"dropout"`
		Unknown      string         `json:"unk_token"`
		Prefix       string         `json:"continuing_subword_prefix"`
		Suffix       string         `json:"end_of_word_suffix"`
		ByteFallback bool           `json:"byte_fallback"`
		IgnoreMerges bool           `json:"ignore_merges"`
		Vocab        jsontext.Value `json:"vocab"`
		Merges       []mergeRule    `json:"merges"`
	} `json:"model"`
}

type addedToken struct {
	Content    string `json:"content"`
	Special    bool   `json:"special"`
	Normalized bool   `json:"normalized"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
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

// Load reads the tokenizer.json of a model that is to score text, which must be
// byte-level and add no BOS. Any other is refused, by the part that differs.
func Load(path string) (*Tokenizer, error) {
	return load(path, func(t *Tokenizer, f *file) error {
		if t.characters || t.markSpaces {
			return errors.New("a tokenizer that is not byte-level")
		}
		if slices.ContainsFunc(f.PostProcessor.flatten(), step.addsTokens) {
			return fmt.Errorf("post-processor %s, which adds tokens,", f.PostProcessor.Type)
		}
		return nil
	})
}

// loadCounter reads any tokenizer.json whose tokens Count would count exactly.
func loadCounter(path string) (*Tokenizer, error) { return load(path, (*Tokenizer).setAddedTokens) }

// load reads a file, and leaves to finish what depends on the tokenizer's use.
func load(path string, finish func(*Tokenizer, *file) error) (*Tokenizer, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var f file
	if err := json.Unmarshal(data, &f, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("read %s as a tokenizer.json: %w", path, err)
	}
	t := &Tokenizer{}
	if err = t.configure(&f); err == nil {
		err = finish(t, &f)
	}
	if err != nil {
		return nil, fmt.Errorf("%w is not supported", err)
	}
	if err := t.index(&f); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return t, nil
}

// configure takes on the file's settings, or names the first that this package lacks.
func (t *Tokenizer) configure(f *file) error {
	m := &f.Model
	isBPE := m.Type == "BPE" || m.Type == "" && m.Merges != nil
	switch {
	case !isBPE:
		return fmt.Errorf("tokenizer model %q", m.Type)
	case m.Dropout != 0 || m.Prefix != "" || m.Suffix != "":
		return errors.New("BPE with dropout, a subword prefix or a word suffix")
	}
	t.wholeWords = m.IgnoreMerges
	if err := t.setNormalizer(f.Normalizer); err != nil {
		return err
	}
	if err := t.setPreTokenizer(f.PreTokenizer); err != nil {
		return err
	}
	if t.characters && !m.ByteFallback {
		return errors.New("BPE over characters without byte_fallback")
	}
	return nil
}

func (t *Tokenizer) setAddedTokens(f *file) error {
	for _, token := range f.AddedTokens {
		unusual := token.SingleWord || token.StripLeft || token.StripRight || token.Normalized && t.markSpaces
		switch {
		case unusual && !token.Special:
			return fmt.Errorf("the way that the added token %q matches", token.Content)
		case token.Content == "":
		case token.Normalized:
			t.added[1].add(token.Content, token.Special)
		default:
			t.added[0].add(token.Content, token.Special)
		}
	}
	return nil
}

// index reads the file's tokens and merges.
func (v *vocabulary) index(f *file) error {
	written := make(map[string]model.Token, len(f.Model.Merges)+512)
	if err := json.Unmarshal(f.Model.Vocab, &written); err != nil {
		return err
	}
	v.words = make([]string, len(written))
	for word, id := range written {
		if id < 0 || int(id) >= len(written) {
			return fmt.Errorf("token id %d lies outside the vocabulary of %d", id, len(written))
		}
		v.words[id] = word
	}

	v.merges = newMergeTable(len(f.Model.Merges))
	for rank, rule := range f.Model.Merges {
		left, hasLeft := written[rule[0]]
		right, hasRight := written[rule[1]]
		into, hasInto := written[rule[0]+rule[1]]
		if !hasLeft || !hasRight || !hasInto {
			return fmt.Errorf("merge %q names a token that the vocabulary lacks", rule)
		}
		v.merges.set(left, right, merge{uint32(rank), into})
	}

	if v.characters {
		v.ids = written
		return v.indexFallback()
	}
	decodeBytes(v.words)
	v.indexBytes()
	if f.Model.Unknown != "" && slices.Contains(v.bytes[:], none) {
		return errors.New("an unk_token for missing bytes is not supported")
	}
	return nil
}

// indexFallback finds the tokens that stand in for a character that has none.
func (v *vocabulary) indexFallback() error {
	for b := range v.bytes {
		name := fmt.Sprintf("<0x%02X>", b)
		v.bytes[b] = v.lookUp(name)
		needed := b >= utf8.RuneSelf || v.lookUp(string(rune(b))) == none
		if needed && v.bytes[b] == none {
			return fmt.Errorf("the vocabulary lacks the fallback token %s", name)
		}
	}
	return nil
}

// decodeBytes replaces each word by the bytes that it stands for. The file writes
// a byte as a printable character: itself where it is one, and otherwise the next
// unused from U+0100 on. No text is encoded to a word with any other character.
func decodeBytes(words []string) {
	byteOf := map[rune]byte{}
	unused := rune(256)
	for b := range rune(256) {
		r := b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			r, unused = unused, unused+1
		}
		byteOf[r] = byte(b)
	}
	var raw []byte
	for id, word := range words {
		raw = raw[:0]
		for _, r := range word {
			b, ok := byteOf[r]
			if !ok {
				raw = raw[:0]
				break
			}
			raw = append(raw, b)
		}
		words[id] = string(raw)
	}
}
