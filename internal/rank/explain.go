package rank

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"exemplar/internal/model"
)

// maxExplained bounds the size of a reply, and the model's work for it.
const maxExplained = 100

// explain fills in the surprise of the selected cases and, for free, which has
// paid for them already, of the best of the others.
func (j *job) explain(ctx context.Context, ranked []*candidate) error {
	cases := slices.DeleteFunc(slices.Clone(ranked), func(c *candidate) bool { return c.Status != Selected })
	for _, c := range ranked {
		if j.Ranker == Free && c.Status == NotSelected && c.Score != nil {
			cases = append(cases, c)
		}
	}
	_, tail := j.builder.Frame()
	_, _, err := j.score(ctx, cases[:min(len(cases), maxExplained)], func(ctx context.Context, cases []*candidate, prompts [][]model.Token) error {
		logprobs, err := j.logprobs(ctx, prompts)
		if err != nil {
			return err
		}
		spelled, err := j.model.Spell(ctx, slices.Concat(prompts...))
		if err != nil {
			return err
		}
		for i, c := range cases {
			c.Surprise = pieces(spelled[1:len(prompts[i])], logprobs[i], j.builder.Line(c.shown), tail)
			spelled = spelled[len(prompts[i]):]
		}
		return nil
	})
	if cutBy(ctx, err) != "" {
		return nil // the prompt stands without its explanation
	}
	return err
}

// pieces cuts a case's line, less the space around it, out of the tokens of a
// prompt that ends with line and tail. Tokens that split a character are joined.
func pieces(spelled []string, logprobs []float32, line, tail string) []Piece {
	whole := strings.Join(spelled, "")
	end := len(whole) - len(tail) - (len(line) - len(strings.TrimRight(line, " \t\n")))
	start := end - len(strings.TrimSpace(line))

	var out []Piece
	at, split := 0, false
	for i, token := range spelled {
		from, to := max(at, start), min(at+len(token), end)
		at += len(token)
		if from >= to {
			continue
		}
		if !split {
			out = append(out, Piece{})
		}
		last := &out[len(out)-1]
		last.Text += whole[from:to]
		last.Nats -= float64(logprobs[i])
		split = !utf8.ValidString(last.Text)
	}
	if split {
		out[len(out)-1].Text = strings.ToValidUTF8(out[len(out)-1].Text, "\uFFFD")
	}
	return out
}
