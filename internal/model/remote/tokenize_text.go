package remote

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"exemplar/internal/model"
)

// textTokenizer is the last resort, for a server whose token ids cannot be
// learnt. It echoes each text to see its pieces and numbers them itself. The
// pieces of a sequence spell the text again, and that is what it sends to score.
type textTokenizer struct {
	*echoScorer
	pieces
	context int
	markers markers

	numbering sync.Mutex
	ids       map[string]model.Token
}

func (t *textTokenizer) logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	return t.score(ctx, seqs, func(tokens []model.Token) any {
		// An unknown id leaves no text, and then the counts do not match.
		spelt, _ := t.spell(ctx, tokens)
		return strings.Join(spelt, "")
	})
}

func (t *textTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	out := make([][]model.Token, len(texts))
	// A text that may overflow goes alone, so that only it is refused.
	batches := pack(len(texts), min(t.gate.limit, t.context), func(i int) int { return len(texts[i]) + 1 })
	err := t.gate.run(ctx, batches, func(ctx context.Context, b span) error {
		return t.tokenizeBatch(ctx, texts[b.from:b.to], out[b.from:b.to])
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (t *textTokenizer) tokenizeBatch(ctx context.Context, texts []string, out [][]model.Token) error {
	markers := t.markers.list()
	var prompts []any
	var places []int
	for i, text := range texts {
		if text != "" {
			// Only a space inside it keeps special-token text from being parsed.
			prompts, places = append(prompts, strings.Join(cut(text, markers), " ")), append(places, i)
		}
	}
	if len(prompts) == 0 {
		return nil
	}
	echoes, err := t.echo(ctx, prompts)
	if f, ok := errors.AsType[*failure](err); ok && f.overflow && len(texts) == 1 {
		// No tokenizer makes more than a token a byte, and a BOS.
		out[0] = slices.Repeat([]model.Token{t.number("")}, max(len(texts[0]), t.context)+1)
		return nil
	}
	if err != nil {
		return err
	}
	for i, e := range echoes {
		if len(e.Tokens) != len(e.TokenLogprobs) {
			return t.nonsense("it echoed %d tokens with %d logprobs; set --tokenizer", len(e.Tokens), len(e.TokenLogprobs))
		}
		var ids []model.Token
		for _, piece := range align(prompts[i].(string), e.Tokens) {
			ids = append(ids, t.number(piece))
		}
		out[places[i]] = ids
	}
	if len(t.markers.list()) > len(markers) {
		return t.tokenizeBatch(ctx, texts, out)
	}
	return nil
}

func (t *textTokenizer) number(piece string) model.Token {
	t.numbering.Lock()
	defer t.numbering.Unlock()
	id, ok := t.ids[piece]
	if !ok {
		id, piece = model.Token(len(t.ids)), strings.Clone(piece)
		t.ids[piece] = id
		t.set(id, piece)
		t.markers.add(piece)
	}
	return id
}

// align returns one piece for each echoed token, which together are exactly the
// text. Servers print a BOS, a leading space or part of a character in ways of
// their own. Such a token's piece is empty, and the text that it stood for goes
// to the next token that can be found.
func align(text string, echoed []string) []string {
	out := make([]string, len(echoed))
	for i, token := range echoed {
		// Only characters that tokenizers split or drop can lie before a token.
		reach := strings.IndexFunc(text, func(r rune) bool { return r > ' ' && r < utf8.RuneSelf })
		if reach < 0 {
			reach = len(text)
		}
		for _, form := range []string{token, strings.TrimPrefix(token, " ")} {
			if at := strings.Index(text[:min(len(text), reach+len(form))], form); at >= 0 {
				out[i], text = text[:at+len(form)], text[at+len(form):]
				break
			}
		}
	}
	if len(out) > 0 {
		out[len(out)-1] += text
	}
	return out
}
