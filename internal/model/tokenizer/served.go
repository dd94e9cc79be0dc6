package tokenizer

import (
	"cmp"
	"strconv"
	"strings"

	"exemplar/internal/model"
)

// LoadServed reads the tokenizer.json of a model on a server, of any kind that
// can count. It also returns the BOS that the file puts before a text, if any.
func LoadServed(path string) (t *Tokenizer, bos []model.Token, err error) {
	t, err = load(path, func(_ *Tokenizer, f *file) error {
		for _, s := range f.PostProcessor.flatten() {
			if len(s.SpecialTokens) != 1 {
				continue
			}
			for _, special := range s.SpecialTokens {
				bos = special.IDs
			}
		}
		return nil
	})
	if err == nil && t.characters {
		for id, name := range t.words {
			t.words[id] = DecodeSentencePiece(name)
		}
	}
	return t, bos, err
}

// DecodeSentencePiece returns the bytes that a name in a SentencePiece
// vocabulary stands for.
func DecodeSentencePiece(name string) string {
	if len(name) == len("<0x0A>") && strings.HasPrefix(name, "<0x") {
		if b, err := strconv.ParseUint(name[3:5], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
	}
	return strings.ReplaceAll(name, "▁", " ")
}

// DecodeByteLevel does the same for a byte-level vocabulary. An added token is
// written there as it is.
func DecodeByteLevel(name string) string {
	words := []string{name}
	decodeBytes(words)
	return cmp.Or(words[0], name)
}
