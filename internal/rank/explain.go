package rank

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

// maxExplained bounds the size of a reply, and the model's work for it.
const maxExplained = 100

// explain fills in the surprise of the selected cases and, for free, which has
// paid for them already, of the best of the others. The prompt stands without
// it, so a deadline or an outage is no error: explain returns which it was.
func (s *scorer) explain(ctx context.Context, suite *suite, result *Result) (degraded string, err error) {
	entries := map[int]*Entry{}
	var selected, others []*Candidate
	for i := range result.Ranking {
		e := &result.Ranking[i]
		entries[e.Index] = e
		if e.Status == Selected {
			selected = append(selected, &suite.cases[e.Index])
		} else if result.Ranker == Free && e.Status == NotSelected && e.Score != nil {
			others = append(others, &suite.cases[e.Index])
		}
	}
	cases := slices.Concat(selected, others)
	if len(cases) == 0 {
		return "", nil
	}
	_, _, err = s.each(ctx, cases[:min(len(cases), maxExplained)], func(ctx context.Context, cases []*Candidate, prompts [][]model.Token) error {
		logprobs, err := s.logprobs(ctx, prompts)
		if err != nil {
			return err
		}
		spelled, err := s.model.Spell(ctx, slices.Concat(prompts...))
		if err != nil {
			return err
		}
		for i, c := range cases {
			text, spans := s.builder.Scored(c.Case)
			entries[c.Index].Surprise = pieces(spelled[1:len(prompts[i])], logprobs[i], len(text), spans[0])
			spelled = spelled[len(prompts[i]):]
		}
		return nil
	})
	if impossible, ok := errors.AsType[*ImpossibleError](err); ok {
		result.Warnings = append(result.Warnings, "There is no explanation, since the "+impossible.Field+" "+impossible.Reason+".")
		return "", nil
	}
	if cut := cutBy(ctx, err); cut != "" {
		return cut, nil
	}
	return "", err
}

// pieces cuts a case out of the tokens of a prompt of some size. Places count
// from the end, since a tokenizer may add to the start. Tokens that split a
// character are joined.
func pieces(spelled []string, logprobs []float32, size int, span prompt.Span) []Piece {
	whole := strings.Join(spelled, "")
	start, end := span.Start+len(whole)-size, span.End+len(whole)-size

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
