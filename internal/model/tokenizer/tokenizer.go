// Package tokenizer turns text into tokens by byte-pair encoding, as tiktoken
// and Hugging Face's tokenizers do.
//
// Counting tokens is most of the work of a ranker that needs no model, so the
// common patterns are split by hand-written scanners. Text that spells a special
// token is encoded like any other.
package tokenizer

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"exemplar/internal/model"
	"exemplar/internal/model/turns"
)

const (
	// maxPiece bounds the memory for merging one piece, which is 32 times its
	// length, and keeps the time linear. A longer run of one kind of character,
	// thousands of tokens, is cut there.
	maxPiece = 1 << 20
	// maxKnown bounds the pieces whose tokens one call remembers.
	maxKnown = 1 << 14
	// spareTokens is how many tokens of short texts share one allocation.
	spareTokens = 1 << 12
	// spaceMark is how SentencePiece writes a space.
	spaceMark = "▁"
)

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocabulary
	// added holds the tokens that are looked for before anything else: those
	// that match the text as given, and then those that match it normalized.
	added [2]addedTokens
	nfc   bool
	// markSpaces writes spaces as spaceMark, and leadingMark says which texts
	// get one more at their start.
	markSpaces  bool
	leadingMark leadingMark
	// Each of splits cuts the pieces of the one before.
	splits []splitter
}

type leadingMark int

const (
	markNever leadingMark = iota
	markAlways
	markIfAbsent
	// markFirstIfAbsent leaves out the text that follows an added token.
	markFirstIfAbsent
)

// Size is one more than the highest id that Encode can return.
func (t *Tokenizer) Size() int { return len(t.words) }

// Spell returns the bytes that a token stands for; none for an unknown id.
func (t *Tokenizer) Spell(id model.Token) string {
	if id < 0 || int(id) >= len(t.words) {
		return ""
	}
	return t.words[id]
}

// Encode returns the ids of text, in which no added token is looked for. Like
// Hugging Face's tokenizers, it drops a byte that has no token.
func (t *Tokenizer) Encode(text string) []model.Token {
	e := encoder{Tokenizer: t}
	return e.appendText(make([]model.Token, 0, len(text)/2), e.normalize(text, true), e.splits)
}

// EncodeAll is Encode for each text.
func (t *Tokenizer) EncodeAll(ctx context.Context, texts []string) ([][]model.Token, error) {
	e := t.batchEncoder(texts)
	out := make([][]model.Token, len(texts))
	for i, text := range texts {
		if err := turns.Yield(ctx); err != nil {
			return nil, err
		}
		out[i] = e.encode(e.normalize(text, true))
	}
	return out, nil
}

// Count returns how many tokens each text is to a generator, without a BOS. An
// added token that is not special, such as <think>, counts as one.
func (t *Tokenizer) Count(ctx context.Context, texts []string) ([]int, error) {
	e := t.batchEncoder(texts)
	counts := make([]int, len(texts))
	for i, text := range texts {
		if err := turns.Yield(ctx); err != nil {
			return nil, err
		}
		counts[i] = e.count(text)
	}
	return counts, nil
}

// encoder encodes one batch. The texts of a pool are made of the same few
// pieces, so it keeps their tokens in known, unless that is nil.
type encoder struct {
	*Tokenizer
	known map[string][]model.Token
	// spare is room for the next texts' tokens.
	spare []model.Token
}

func (t *Tokenizer) batchEncoder(texts []string) *encoder {
	return &encoder{Tokenizer: t, known: make(map[string][]model.Token, min(len(texts), maxKnown))}
}

// encode returns the tokens of a text that has been normalized.
func (e *encoder) encode(text string) []model.Token {
	if cap(e.spare) < len(text) { // no token is shorter than a byte
		e.spare = make([]model.Token, 0, max(len(text), min(8*len(text), spareTokens)))
	}
	tokens := e.appendText(e.spare, text, e.splits)
	e.spare = tokens[len(tokens):]
	return slices.Clip(tokens)
}

func (e *encoder) count(text string) int {
	sections := e.added[0].split(text)
	count := len(sections) - 1
	for i, section := range sections {
		parts := e.added[1].split(e.normalize(section, i == 0))
		count += len(parts) - 1
		for _, part := range parts {
			count += len(e.encode(part))
		}
	}
	return count
}

// normalize prepares a text, or a section of one between added tokens.
func (t *Tokenizer) normalize(text string, first bool) string {
	if t.nfc {
		text = norm.NFC.String(text)
	}
	if !t.markSpaces || text == "" {
		return text
	}
	text = strings.ReplaceAll(text, " ", spaceMark)
	wanted := t.leadingMark == markIfAbsent || t.leadingMark == markFirstIfAbsent && first
	if t.leadingMark == markAlways || wanted && !strings.HasPrefix(text, spaceMark) {
		return spaceMark + text
	}
	return text
}

func (e *encoder) appendText(tokens []model.Token, text string, splits []splitter) []model.Token {
	for text != "" {
		piece := text[:min(len(text), maxPiece)]
		if len(splits) > 0 {
			piece = piece[:splits[0](piece)]
		}
		text = text[len(piece):]
		switch {
		case len(splits) > 1:
			tokens = e.appendText(tokens, piece, splits[1:])
		case len(piece) == 1 && !e.characters:
			tokens = e.appendBytes(tokens, piece)
		default:
			tokens = e.appendKnown(tokens, piece)
		}
	}
	return tokens
}

func (e *encoder) appendKnown(tokens []model.Token, piece string) []model.Token {
	if ids, ok := e.known[piece]; ok {
		return append(tokens, ids...)
	}
	start := len(tokens)
	tokens = e.appendPiece(tokens, piece)
	if e.known != nil && len(e.known) < maxKnown {
		e.known[piece] = tokens[start:]
	}
	return tokens
}
