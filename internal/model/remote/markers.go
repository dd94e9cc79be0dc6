package remote

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// markerText matches special tokens such as <s>, <|im_end|> and [INST]. No
// ordinary token has this form, since vocabularies are built from text that is
// first cut wherever a letter is followed by a bracket.
var markerText = regexp.MustCompile(`^(<.*\pL.*>|\[.*\pL.*\])$`)

func isMarker(piece string) bool {
	return markerText.MatchString(strings.TrimSpace(piece))
}

// markers is the special-token text that a server has been seen to parse. vLLM
// cannot be told not to, so such text is never sent whole.
type markers struct {
	mu    sync.Mutex
	known []string
}

// add notes a piece that is a marker.
func (m *markers) add(piece string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if piece = strings.TrimSpace(piece); isMarker(piece) && !slices.Contains(m.known, piece) {
		m.known = append(m.known, piece)
	}
}

// list only ever grows.
func (m *markers) list() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	// CodeLlama's tokenizer turns this one into others, so no reply shows it.
	return append([]string{"<FILL_ME>"}, m.known...)
}

// cut splits text after the last letter of every marker in it. Tokenizers cut
// there themselves, so no token is lost.
func cut(text string, markers []string) []string {
	var cuts []int
	for _, marker := range markers {
		last := strings.LastIndexFunc(marker, unicode.IsLetter)
		_, size := utf8.DecodeRuneInString(marker[last:])
		for at := 0; ; at++ {
			i := strings.Index(text[at:], marker)
			if i < 0 {
				break
			}
			at += i
			cuts = append(cuts, at+last+size)
		}
	}
	slices.Sort(cuts)
	parts, start := make([]string, 0, len(cuts)+1), 0
	for _, end := range slices.Compact(cuts) {
		parts, start = append(parts, text[start:end]), end
	}
	return append(parts, text[start:])
}
