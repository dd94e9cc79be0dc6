// Package tokenizer implements the byte-level BPE of SmolLM2 and Qwen2.
//
// Counting tokens is most of the work of a ranker that needs no model, so text
// is split by hand-written scanners and not by a backtracking regexp. Text
// that spells a special token is encoded like any other.
package tokenizer

import (
	"context"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"exemplar/internal/model"
)

// none stands for a byte that the vocabulary lacks, or a symbol merged away.
const none model.Token = -1

// maxPiece bounds the memory for merging one piece, which is 32 times its
// length. A longer run of one kind of character, thousands of tokens, is cut there.
const maxPiece = 1 << 20

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	// split returns the length of the first piece of a non-empty text. No token
	// spans two pieces.
	split  func(text string) int
	nfc    bool
	bytes  [256]model.Token
	merges map[uint64]merge
	words  []string
}

// merge joins a pair of tokens. A lower rank is applied first.
type merge struct {
	rank uint32
	into model.Token
}

func pair(left, right model.Token) uint64 { return uint64(uint32(left))<<32 | uint64(uint32(right)) }

// Size is one more than the highest id that Encode can return.
func (t *Tokenizer) Size() int { return len(t.words) }

// Spell returns the bytes that a token stands for; none for an unknown id.
func (t *Tokenizer) Spell(id model.Token) string {
	if id < 0 || int(id) >= len(t.words) {
		return ""
	}
	return t.words[id]
}

// Encode returns the ids that Hugging Face's tokenizers would, in time
// O(n log n). Like them, it drops a byte that has no token.
func (t *Tokenizer) Encode(text string) []model.Token { return t.encode(text, nil) }

// EncodeAll is Encode for each text. The texts of a pool are made of the same
// few pieces, so it merges each of those once.
func (t *Tokenizer) EncodeAll(ctx context.Context, texts []string) ([][]model.Token, error) {
	out, known := make([][]model.Token, len(texts)), map[string][]model.Token{}
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out[i] = t.encode(text, known)
	}
	return out, nil
}

// encode looks pieces up in known, and adds to it unless it is nil or full.
func (t *Tokenizer) encode(text string, known map[string][]model.Token) []model.Token {
	const maxKnown = 1 << 14
	if t.nfc {
		text = norm.NFC.String(text)
	}
	tokens := make([]model.Token, 0, len(text))
	for text != "" {
		piece, start := text[:t.split(text[:min(len(text), maxPiece)])], len(tokens)
		text = text[len(piece):]
		if len(piece) > 1 {
			if ids, ok := known[piece]; ok {
				tokens = append(tokens, ids...)
				continue
			}
		}
		for i := range len(piece) {
			if id := t.bytes[piece[i]]; id != none {
				tokens = append(tokens, id)
			}
		}
		if len(tokens)-start > 1 {
			tokens = tokens[:start+t.join(tokens[start:])]
			if known != nil && len(known) < maxKnown {
				known[piece] = tokens[start:]
			}
		}
	}
	return tokens
}

// join applies the merges to one piece in place, lowest rank and then leftmost
// first, and returns how many tokens are left.
//
// The pending merges are the leaves of a tournament tree, so finding the next
// is free and replacing one is logarithmic.
func (t *Tokenizer) join(symbols []model.Token) int {
	const noMerge = math.MaxUint64
	type link struct {
		prev, next int32
		into       model.Token
	}
	n := len(symbols)
	links := slices.Grow(make([]link, 0, 16), n)[:n]
	tree := slices.Grow(make([]uint64, 0, 32), 2*n)[:2*n]
	pending := func(i int) uint64 {
		if next := int(links[i].next); next < n {
			if m, ok := t.merges[pair(symbols[i], symbols[next])]; ok {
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
