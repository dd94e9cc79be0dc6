package tokenizer

import "slices"

// addedTokens finds the tokens that were added to a trained vocabulary, leftmost
// and then longest first. The zero value finds none.
type addedTokens struct {
	// special has every token, and says whether it is a special one.
	special map[string]bool
	// lengths holds the tokens' lengths by their first byte, shortest first.
	lengths [256][]int
}

func (a *addedTokens) add(content string, special bool) {
	if a.special == nil {
		a.special = map[string]bool{}
	}
	a.special[content] = special
	lengths := &a.lengths[content[0]]
	if at, found := slices.BinarySearch(*lengths, len(content)); !found {
		*lengths = slices.Insert(*lengths, at, len(content))
	}
}

// split returns the texts before, between and after the added tokens. A special
// token stays in the text.
func (a *addedTokens) split(text string) []string {
	var sections []string
	start := 0
	for at := 0; at < len(text) && a.special != nil; {
		length, special := a.longest(text[at:])
		if length > 0 && !special {
			sections = append(sections, text[start:at])
			start = at + length
		}
		at += max(length, 1)
	}
	return append(sections, text[start:])
}

// longest returns the length of the token that text starts with, or zero.
func (a *addedTokens) longest(text string) (length int, special bool) {
	for _, length := range slices.Backward(a.lengths[text[0]]) {
		if special, ok := a.special[text[:min(length, len(text))]]; ok && length <= len(text) {
			return length, special
		}
	}
	return 0, false
}
