package remote

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"exemplar/internal/model"
	"exemplar/internal/model/tokenizer"
)

// anchor stands before the rest of a text that was cut, as the letter before
// the cut did. Without it SentencePiece would put a space there.
const anchor = "a"

// vllmTokenizer is for vLLM, and for servers that copy its routes, such as SGLang.
// Its /tokenize takes one text a call, and cannot be told to leave special-token
// text alone.
type vllmTokenizer struct {
	*server
	model  string
	pieces pieces
	anchor []model.Token
	// decode turns a name in token_strs into bytes. It is nil where the names are
	// missing, or are text that may have lost some.
	decode func(name string) string
	// joint is a special token that joins the texts of one request. It is empty
	// where none does so without changing their tokens.
	joint   string
	jointID model.Token
}

func (ses *session) connectVLLM(ctx context.Context, s *server) (err error) {
	const text = "a bé漢"
	d := &vllmTokenizer{server: s, model: ses.ID, jointID: noToken}
	ses.tokenize, ses.spell, ses.score = d.tokenize, d.spell, (&echoScorer{s, ses.listing}).score
	var names string
	ses.bos, _, err = s.learnBOS(&d.pieces, func(addSpecial bool) ([]model.Token, error) {
		ids, strs, err := d.ask(ctx, text, addSpecial)
		names = cmp.Or(names, strings.Join(strs, ""))
		return ids, err
	})
	if err != nil {
		return err
	}
	sentencePiece := strings.Contains(names, "▁")
	if tokenizer.DecodeByteLevel(names) == text {
		d.decode = tokenizer.DecodeByteLevel
	} else if sentencePiece {
		d.decode = tokenizer.DecodeSentencePiece
	}
	// SentencePiece's versions differ on the space after a special token.
	if d.anchor, err = d.read(ctx, anchor); err != nil || sentencePiece {
		return err
	}
	return d.learnJoint(ctx)
}

// learnJoint looks for a special token beside which a text keeps its tokens.
func (d *vllmTokenizer) learnJoint(ctx context.Context) error {
	const text = " a\n "
	alone, err := d.read(ctx, text)
	if err != nil {
		return err
	}
	for _, joint := range []string{"<|endoftext|>", "<|end_of_text|>", "</s>", "<｜end▁of▁sentence｜>"} {
		ids, err := d.read(ctx, text+joint+text)
		if err != nil {
			return err
		}
		if len(ids) == 2*len(alone)+1 && sameTokens(split(ids, ids[len(alone)]), [][]model.Token{alone, alone}) {
			d.joint, d.jointID = joint, ids[len(alone)]
			break
		}
	}
	return nil
}

func (d *vllmTokenizer) ask(ctx context.Context, text string, addSpecial bool) (ids []model.Token, names []string, err error) {
	var reply struct {
		IDs   []model.Token `json:"tokens"`
		Names []string      `json:"token_strs"`
	}
	request := map[string]any{"model": d.model, "prompt": text, "add_special_tokens": addSpecial, "return_token_strs": true}
	err = d.Post(ctx, tokenizePath, request, &reply)
	return reply.IDs, reply.Names, err
}

// read tokenizes one text as the server would, and notes the pieces that it sees.
func (d *vllmTokenizer) read(ctx context.Context, text string) ([]model.Token, error) {
	ids, names, err := d.ask(ctx, text, false)
	if d.decode != nil && len(names) == len(ids) {
		for i, id := range ids {
			if _, known := d.pieces.get(id); !known {
				d.pieces.set(id, d.decode(names[i]))
			}
		}
	}
	return ids, err
}

func (d *vllmTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	var parts []string
	var owners []int
	for i, text := range texts {
		for j, part := range cutMarkers(text) {
			if j > 0 {
				part = anchor + part
			}
			if part != "" {
				parts, owners = append(parts, part), append(owners, i)
			}
		}
	}
	maxTexts := maxBatch
	if d.joint == "" {
		maxTexts = 1
	}
	ids, err := d.tokenizeJoined(ctx, parts, maxTexts, d.jointID, func(ctx context.Context, texts []string) ([]model.Token, error) {
		return d.read(ctx, strings.Join(texts, d.joint))
	})
	if err != nil {
		return nil, err
	}

	out := make([][]model.Token, len(texts))
	for i, owner := range owners {
		if i > 0 && owners[i-1] == owner {
			if model.SharedPrefix(ids[i], d.anchor) < len(d.anchor) {
				return nil, d.nonsense("its tokenizer cannot be made to read special-token text as characters; set --tokenizer")
			}
			ids[i] = ids[i][len(d.anchor):]
		}
		out[owner] = append(out[owner], ids[i]...)
	}
	return out, nil
}

// spell asks /detokenize for what token_strs did not show. That loses the bytes
// of a split character, so the last of its tokens stands for all of it.
func (d *vllmTokenizer) spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	spelt, unknown := d.pieces.all(tokens)
	if d.decode != nil && len(unknown) == 0 {
		return spelt, nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(tokenizeCalls)
	for _, id := range unknown {
		group.Go(func() error {
			piece, err := d.detokenize(groupCtx, id)
			if err == nil {
				d.pieces.set(id, piece)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	spelt, _ = d.pieces.all(tokens)
	for start := 0; start < len(spelt); start++ {
		end := start
		for end < len(spelt) && lossy(spelt[end]) {
			spelt[end] = ""
			end++
		}
		if end == start {
			continue
		}
		var err error
		if spelt[end-1], err = d.detokenize(ctx, tokens[start:end]...); err != nil {
			return nil, err
		}
		start = end
	}
	return spelt, nil
}

func lossy(piece string) bool { return strings.Contains(piece, string(utf8.RuneError)) }

func (d *vllmTokenizer) detokenize(ctx context.Context, tokens ...model.Token) (string, error) {
	var reply struct{ Prompt, Text string } // vLLM's name, and SGLang's
	request := map[string]any{"model": d.model, "tokens": slices.Concat(d.anchor, tokens)}
	if err := d.Post(ctx, "/detokenize", request, &reply); err != nil {
		return "", err
	}
	_, text, found := strings.Cut(reply.Prompt+reply.Text, anchor)
	if !found {
		return "", d.nonsense("/detokenize did not return the text of its tokens; set --tokenizer")
	}
	return text, nil
}
