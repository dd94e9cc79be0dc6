package remote

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"exemplar/internal/model"
)

// anchor stands before the rest of a text that was cut, as the letter before
// the cut did. Without it SentencePiece would put a space there.
const anchor = "a"

// vllmTokenizer uses vLLM's /tokenize, which takes one text a call and parses
// special-token text.
type vllmTokenizer struct {
	*client
	pieces
	model   string
	markers markers

	sentencePiece bool
	bos, anchor   []model.Token
	// separator is the special token that joins the texts of one request. It is
	// empty where none does so exactly.
	separator   string
	separatorID model.Token
	// spaced means that a space must follow it: SentencePiece puts one before a
	// text, but in some versions not after a special token.
	spaced atomic.Bool
}

type vllmTokens struct {
	IDs   []model.Token `json:"tokens"`
	Names []string      `json:"token_strs"`
}

func (t *vllmTokenizer) ask(ctx context.Context, text string, addSpecial bool) (vllmTokens, error) {
	var reply vllmTokens
	err := t.call(ctx, tokenizePath, map[string]any{
		"model": t.model, "prompt": text, "add_special_tokens": addSpecial, "return_token_strs": true,
	}, &reply)
	if err == nil && len(reply.Names) != len(reply.IDs) {
		err = t.nonsense("%s returned %d names for %d tokens", tokenizePath, len(reply.Names), len(reply.IDs))
	}
	return reply, err
}

// learn finds the model's BOS, how its tokens are written and how to join texts.
func (t *vllmTokenizer) learn(ctx context.Context) error {
	bare, err := t.ask(ctx, anchor+" b", false)
	if err != nil {
		return err
	}
	full, err := t.ask(ctx, anchor+" b", true)
	if err != nil {
		return err
	}
	if t.bos, err = t.leading(full.IDs, bare.IDs); err != nil {
		return err
	}
	t.sentencePiece = strings.Contains(strings.Join(bare.Names, ""), "▁")
	t.separatorID = noToken
	alone, err := t.raw(ctx, []string{anchor})
	if err != nil {
		return err
	}
	t.anchor = alone[0]
	if err := t.learnJoining(ctx, append(full.Names[:len(t.bos)], "<|endoftext|>", "</s>")); err != nil {
		return err
	}
	for _, id := range t.bos {
		t.set(id, "")
	}
	return nil
}

// learnJoining keeps the first separator that gives the samples the same
// tokens as they have alone.
func (t *vllmTokenizer) learnJoining(ctx context.Context, separators []string) error {
	want, err := t.tokenize(ctx, samples())
	if err != nil {
		return err
	}
	for _, separator := range separators {
		reply, err := t.ask(ctx, separator, false)
		if err != nil {
			return err
		}
		if len(reply.IDs) != 1 || !isMarker(separator) {
			continue
		}
		t.markers.add(separator)
		t.separator, t.separatorID = separator, reply.IDs[0]
		// One request settles the spacing before several go out at once.
		var got [][]model.Token
		if _, err = t.raw(ctx, []string{anchor, anchor}); err == nil {
			got, err = t.tokenize(ctx, samples())
		}
		if err != nil && !unsupported(err) || sameTokens(got, want) {
			return err
		}
	}
	t.separator, t.separatorID = "", noToken
	return nil
}

func (t *vllmTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	for {
		markers := t.markers.list()
		var parts []string
		var owners []int
		for i, text := range texts {
			for j, part := range cut(text, markers) {
				if j > 0 {
					part = anchor + part
				}
				if part != "" {
					parts, owners = append(parts, part), append(owners, i)
				}
			}
		}
		ids, err := t.raw(ctx, parts)
		if err != nil {
			return nil, err
		}
		if len(t.markers.list()) > len(markers) {
			continue // a marker went through whole; it is known now
		}

		out := make([][]model.Token, len(texts))
		for i := range out {
			out[i] = slices.Clone(t.bos)
		}
		for i, owner := range owners {
			if i > 0 && owners[i-1] == owner {
				if model.SharedPrefix(ids[i], t.anchor) < len(t.anchor) {
					return nil, t.nonsense("its tokenizer cannot be made to read special-token text as characters; set --tokenizer")
				}
				ids[i] = ids[i][len(t.anchor):]
			}
			out[owner] = append(out[owner], ids[i]...)
		}
		return out, nil
	}
}

// raw tokenizes texts as the server reads them, markers and all.
func (t *vllmTokenizer) raw(ctx context.Context, texts []string) ([][]model.Token, error) {
	alone := func(text string) bool {
		// Versions of SentencePiece differ on a text that starts with a space.
		return t.separator == "" || t.sentencePiece && strings.TrimLeft(text, " ▁") != text
	}
	return t.tokenizeJoined(ctx, texts, alone, t.separatorID, func(ctx context.Context, texts []string) ([]model.Token, error) {
		if len(texts) == 1 {
			return t.read(ctx, texts[0])
		}
		// The anchor goes last, to show that this very reply is exact. CodeLlama's
		// tokenizer changes its spacing once any client has asked it to fill in.
		tail, spaced := append([]model.Token{t.separatorID}, t.anchor...), t.spaced.Load()
		for _, spaced := range []bool{spaced, !spaced} {
			joint := t.separator
			if spaced {
				joint += " "
			}
			ids, err := t.read(ctx, strings.Join(texts, joint)+joint+anchor)
			if err != nil {
				return nil, err
			}
			if end := len(ids) - len(tail); end >= 0 && slices.Equal(ids[end:], tail) {
				t.spaced.Store(spaced)
				return ids[:end], nil
			}
		}
		return nil, t.nonsense("%s did not keep %d texts apart", tokenizePath, len(texts))
	})
}

// read tokenizes one text, and notes the pieces that it sees.
func (t *vllmTokenizer) read(ctx context.Context, text string) ([]model.Token, error) {
	reply, err := t.ask(ctx, text, false)
	if err != nil {
		return nil, err
	}
	for i, id := range reply.IDs {
		if _, known := t.get(id); !known {
			piece := t.decode(reply.Names[i])
			t.markers.add(piece)
			t.set(id, piece)
		}
	}
	return reply.IDs, nil
}

// decode returns the bytes that a token's name in the vocabulary stands for.
func (t *vllmTokenizer) decode(name string) string {
	if len(name) == len("<0x0A>") && strings.HasPrefix(name, "<0x") {
		if b, err := strconv.ParseUint(name[3:5], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
	}
	if t.sentencePiece {
		if marker := strings.TrimPrefix(name, "▁"); isMarker(marker) {
			return marker
		}
		return strings.ReplaceAll(name, "▁", " ")
	}
	// A byte-level vocabulary writes its 68 unprintable bytes from U+0100 on.
	var raw []byte
	for _, r := range name {
		switch {
		case r < 0x100:
			raw = append(raw, byte(r))
		case r <= 0x120:
			raw = append(raw, byte(r-0x100))
		case r <= 0x142:
			raw = append(raw, byte(r-0x121+0x7f))
		case r == 0x143:
			raw = append(raw, 0xad)
		default:
			return name // a special token, which is written as it is
		}
	}
	return string(raw)
}
