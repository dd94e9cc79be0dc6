package remote

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"exemplar/internal/model"
)

// noToken parts the texts of one request. llama.cpp hands back any number that
// stands among them.
const noToken model.Token = -1

// llamaTokenizer uses the /tokenize of llama.cpp's server.
type llamaTokenizer struct {
	*client
	pieces pieces
	bos    []model.Token
	// harmless is a token that a grammar can always hold.
	harmless model.Token
}

type llamaTokenizeRequest struct {
	// Content holds texts and token ids.
	Content      []any `json:"content"`
	AddSpecial   bool  `json:"add_special"`
	ParseSpecial bool  `json:"parse_special"`
	WithPieces   bool  `json:"with_pieces"`
}

func (t *llamaTokenizer) ids(ctx context.Context, content []any, addSpecial bool) ([]model.Token, error) {
	var reply struct{ Tokens []model.Token }
	err := t.call(ctx, tokenizePath, llamaTokenizeRequest{Content: content, AddSpecial: addSpecial}, &reply)
	return reply.Tokens, err
}

func (t *llamaTokenizer) learn(ctx context.Context) error {
	bare, err := t.ids(ctx, []any{"a"}, false)
	if err != nil {
		return err
	}
	full, err := t.ids(ctx, []any{"a"}, true)
	if err != nil {
		return err
	}
	if t.bos, err = t.leading(full, bare); err != nil {
		return err
	}
	for _, id := range t.bos {
		t.pieces.set(id, "")
	}
	t.harmless = bare[len(bare)-1]
	return nil
}

func (t *llamaTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	never := func(string) bool { return false }
	out, err := t.tokenizeJoined(ctx, texts, never, noToken, func(ctx context.Context, texts []string) ([]model.Token, error) {
		var content []any
		for _, text := range texts {
			content = append(content, noToken, text)
		}
		return t.ids(ctx, content[1:], false)
	})
	for i := range out {
		out[i] = slices.Concat(t.bos, out[i])
	}
	return out, err
}

func (t *llamaTokenizer) spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	wanted := map[model.Token]bool{}
	for _, id := range tokens {
		wanted[id] = true
	}
	if err := t.lookUp(ctx, wanted); err != nil {
		return nil, err
	}
	return t.pieces.spell(ctx, tokens)
}

// lookUp adds the tokens to t.pieces, with at most one request.
func (t *llamaTokenizer) lookUp(ctx context.Context, tokens map[model.Token]bool) error {
	var content []any
	for _, id := range slices.Sorted(maps.Keys(tokens)) {
		if _, known := t.pieces.get(id); !known {
			content = append(content, id)
		}
	}
	if len(content) == 0 {
		return nil
	}
	var reply struct {
		Tokens []struct {
			ID model.Token
			// Piece is a string, or an array of bytes that are not UTF-8.
			Piece json.RawMessage
		}
	}
	if err := t.call(ctx, tokenizePath, llamaTokenizeRequest{Content: content, WithPieces: true}, &reply); err != nil {
		return err
	}
	if len(reply.Tokens) != len(content) {
		return t.nonsense("%s returned %d pieces for %d tokens", tokenizePath, len(reply.Tokens), len(content))
	}
	for _, token := range reply.Tokens {
		var text string
		if json.Unmarshal(token.Piece, &text) != nil {
			var raw []byte
			if json.Unmarshal(token.Piece, &raw) != nil {
				return t.undecodable(tokenizePath)
			}
			text = string(raw)
		}
		t.pieces.set(token.ID, text)
	}
	return nil
}
