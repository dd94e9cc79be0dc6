package tokenizer

import (
	"math"
	"slices"

	"exemplar/internal/model"
)

// none stands for a byte that the vocabulary lacks, or a symbol merged away.
const none model.Token = -1

// vocabulary turns one piece of text into tokens, by byte-pair encoding.
type vocabulary struct {
	// words holds the bytes of each token, and ids is its inverse.
	words []string
	ids   map[string]model.Token
	// bytes holds the token of each single byte.
	bytes [256]model.Token
	// merges is nil in tiktoken's vocabularies, where any two tokens that spell a
	// third merge into it, and its id is the rank.
	merges mergeTable
	// wholeWords makes a piece that is in the vocabulary one token, even if no
	// merges lead to it.
	wholeWords bool
	// characters starts a piece from its characters, as SentencePiece does, and
	// from bytes only where a character has no token.
	characters bool
}

// indexBytes fills in ids and bytes from the words of a byte-level vocabulary.
func (v *vocabulary) indexBytes() {
	v.ids = make(map[string]model.Token, len(v.words))
	for id, word := range v.words {
		v.ids[word] = model.Token(id)
	}
	for b := range v.bytes {
		v.bytes[b] = v.lookUp(string([]byte{byte(b)}))
	}
}

func (v *vocabulary) lookUp(word string) model.Token {
	if id, ok := v.ids[word]; ok {
		return id
	}
	return none
}

// appendPiece appends the tokens of one piece.
func (v *vocabulary) appendPiece(tokens []model.Token, piece string) []model.Token {
	if v.wholeWords {
		if id := v.lookUp(piece); id != none {
			return append(tokens, id)
		}
	}
	start := len(tokens)
	if v.characters {
		tokens = v.appendCharacters(tokens, piece)
	} else {
		tokens = v.appendBytes(tokens, piece)
	}
	if len(tokens)-start < 2 {
		return tokens
	}
	return tokens[:start+v.join(piece, tokens[start:])]
}

func (v *vocabulary) appendBytes(tokens []model.Token, text string) []model.Token {
	for i := range len(text) {
		if id := v.bytes[text[i]]; id != none {
			tokens = append(tokens, id)
		}
	}
	return tokens
}

func (v *vocabulary) appendCharacters(tokens []model.Token, text string) []model.Token {
	for _, r := range text {
		if id := v.lookUp(string(r)); id != none {
			tokens = append(tokens, id)
		} else {
			tokens = v.appendBytes(tokens, string(r))
		}
	}
	return tokens
}

// join applies the merges to one piece's symbols in place, lowest rank and then
// leftmost first, and returns how many tokens are left.
//
// The pending merges are the leaves of a tournament tree, so finding the next
// is free and replacing one is logarithmic.
func (v *vocabulary) join(piece string, symbols []model.Token) int {
	const noMerge = math.MaxUint64
	type link struct {
		prev, next int32
		into       model.Token
	}
	n := len(symbols)
	links := slices.Grow(make([]link, 0, 32), n)[:n]
	tree := slices.Grow(make([]uint64, 0, 64), 2*n)[:2*n]
	pending := func(i int) uint64 {
		if next := int(links[i].next); next < n {
			var m merge
			var ok bool
			if v.merges != nil {
				m, ok = v.merges.get(symbols[i], symbols[next])
			} else {
				m.into, ok = v.ids[piece[i:links[next].next]]
				m.rank = uint32(m.into)
			}
			if ok {
				links[i].into = m.into
				return uint64(m.rank)<<32 | uint64(i)
			}
		}
		return noMerge
	}
	replace := func(i int, key uint64) {
		tree[n+i] = key
		for node := (n + i) / 2; node > 0; node /= 2 {
			tree[node] = min(tree[2*node], tree[2*node+1])
		}
	}
	for i := range n {
		links[i] = link{prev: int32(i - 1), next: int32(i + 1)}
	}
	for i := range n {
		tree[n+i] = pending(i)
	}
	for node := n - 1; node > 0; node-- {
		tree[node] = min(tree[2*node], tree[2*node+1])
	}

	for tree[1] != noMerge {
		left := int(uint32(tree[1]))
		right := int(links[left].next)
		symbols[left], symbols[right] = links[left].into, none
		links[left].next = links[right].next
		if after := int(links[right].next); after < n {
			links[after].prev = int32(left)
		}
		replace(right, noMerge)
		replace(left, pending(left))
		if before := int(links[left].prev); before >= 0 {
			replace(before, pending(before))
		}
	}
	return len(slices.DeleteFunc(symbols, func(id model.Token) bool { return id == none }))
}
