package remote

import (
	"regexp"
	"strings"
)

// marker matches the forms of special tokens, such as <s>, <|im_end|> and [INST].
// Its groups end after the last letter. No ordinary token has such a form, since
// vocabularies are built from text that is first cut where letters end.
var marker = regexp.MustCompile(`(<[^\s<>]*\pL)[^\s<>\pL\pM]*>|(\[/?(?:\w*[A-Z]{3}|control))[\d_]*\]`)

// isMarker reports whether a token's text is that of a special token.
func isMarker(piece string) bool {
	piece = strings.TrimSpace(piece)
	return piece != "" && marker.FindString(piece) == piece
}

// cutMarkers splits text after the last letter of everything that may be a
// special token, so that a server which parses those sees none. Tokenizers cut
// there themselves, so ordinary text keeps its tokens.
func cutMarkers(text string) (parts []string) {
	start := 0
	for _, match := range marker.FindAllStringSubmatchIndex(text, -1) {
		end := max(match[3], match[5])
		// One kind may lie inside the other, as in <[INST]a>.
		parts, start = append(parts, cutMarkers(text[start:end])...), end
	}
	return append(parts, text[start:])
}
