package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
)

const (
	// noToken parts the texts of one request. llama.cpp hands back any number that
	// stands among them.
	noToken model.Token = -1
	// assumedSlots is llama.cpp's default, for a gateway that hides /props.
	assumedSlots = 4
)

// llamaDialect is for llama.cpp's server, alone or as a router of several
// models. It has no prompt logprobs, so it scores as forced.go says.
type llamaDialect struct {
	*server
	listing
	// slots is how many requests it works on at once.
	slots  int
	pieces pieces
	// harmless is a token that a grammar can always hold.
	harmless model.Token
}

func (ses *session) connectLlamaCpp(ctx context.Context, s *server) error {
	var props struct {
		Slots    int `json:"total_slots"`
		Settings struct {
			Context int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	err := s.Get(ctx, "/props?model="+url.QueryEscape(ses.ID), &props)
	if err != nil && !unsupported(err) {
		return err
	}
	d := &llamaDialect{server: s, listing: ses.listing, slots: cmp.Or(max(props.Slots, 0), assumedSlots)}
	// Slots decode side by side, so two, or a quarter of many, cost another tenant little.
	s.gate.setLeastShare(s.gate.limit / min(max(d.slots/2, 2), 4))

	bos, bare, err := s.learnBOS(&d.pieces, func(addSpecial bool) ([]model.Token, error) { return d.ids(ctx, []any{"a"}, addSpecial) })
	if unsupported(err) {
		err = openai.Errorf(openai.Rejected, "%v; llama.cpp cannot score without that route, so let any gateway pass it", err)
	}
	if err != nil {
		return err
	}
	d.harmless = bare[len(bare)-1]
	ses.tokenize, ses.spell, ses.score, ses.bos = d.tokenize, d.spell, d.score, bos
	ses.context = cmp.Or(ses.context, props.Settings.Context)
	return nil
}

// ids tokenizes content, which holds texts and token ids.
func (d *llamaDialect) ids(ctx context.Context, content []any, addSpecial bool) ([]model.Token, error) {
	var reply struct{ Tokens []model.Token }
	request := map[string]any{"model": d.ID, "content": content, "add_special": addSpecial, "parse_special": false}
	err := d.Post(ctx, tokenizePath, request, &reply)
	return reply.Tokens, err
}

func (d *llamaDialect) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	return d.tokenizeJoined(ctx, texts, maxBatch, noToken, func(ctx context.Context, texts []string) ([]model.Token, error) {
		var content []any
		for _, text := range texts {
			content = append(content, noToken, text)
		}
		return d.ids(ctx, content[1:], false)
	})
}

// spell makes at most one request.
func (d *llamaDialect) spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	spelt, unknown := d.pieces.all(tokens)
	if len(unknown) == 0 {
		return spelt, nil
	}
	if unknown[0] < 0 || int(slices.Max(unknown)) >= d.vocabulary() {
		return nil, fmt.Errorf("a token lies outside the vocabulary of %d", d.vocabulary())
	}
	var reply struct {
		Tokens []struct {
			ID    model.Token
			Piece llamaPiece
		}
	}
	request := map[string]any{"model": d.ID, "content": unknown, "with_pieces": true}
	if err := d.Post(ctx, tokenizePath, request, &reply); err != nil {
		return nil, err
	}
	for _, token := range reply.Tokens {
		d.pieces.set(token.ID, string(token.Piece))
	}
	if spelt, unknown = d.pieces.all(tokens); len(unknown) > 0 {
		return nil, d.nonsense("%s returned no piece for %d tokens", tokenizePath, len(unknown))
	}
	return spelt, nil
}

// vocabulary is the number of tokens, or an upper bound where a router states none.
func (d *llamaDialect) vocabulary() int { return cmp.Or(d.Meta.Vocabulary, 1<<20) }

// llamaPiece is written as a string, or as an array of bytes that are not UTF-8.
type llamaPiece string

func (p *llamaPiece) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(p))
	}
	var raw []byte
	err := json.Unmarshal(data, &raw)
	*p = llamaPiece(raw)
	return err
}
