package rank

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

const (
	// shortlistSize is how many cases hybrid pays the model for.
	shortlistSize = 12
	// sway bounds the model's say: the most surprising case of the shortlist
	// gains about this share of its worth, and the least loses as much. On the
	// training problems a larger one ruled out fewer wrong programs.
	sway = 0.1
	// patience is how long hybrid waits for a model that neither answers nor fails.
	patience = 20 * time.Second
)

// hybrid is coverage, leaning to the shortlisted cases whose results the model
// would not have guessed. Without the model it is coverage alone.
func (j *job) hybrid(ctx context.Context) (chooser, error) {
	cover := newCover(j)
	if j.countBytes {
		return cover.choose, nil
	}
	surprise := map[*candidate]float64{}
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, _, err := j.score(patient, cover.shortlist(j.room, shortlistSize), j.Deadline,
		func(ctx context.Context, cases []*candidate, prompts [][]model.Token) error {
			logprobs, err := j.resultLogprobs(ctx, cases, prompts)
			for i, values := range logprobs {
				surprise[cases[i]] = model.LogPerplexity(values) * float64(len(values))
			}
			return err
		})
	if j.degraded = cutBy(ctx, err); j.degraded == "" && err != nil {
		return nil, err
	}
	if j.degraded == CutByDeadline && j.Deadline.IsZero() {
		j.degraded = CutByOutage
	}

	// Only the order of the surprises counts, so any model's scale will do.
	for c, own := range surprise {
		lead := 0
		for _, other := range surprise {
			lead += cmp.Compare(own, other)
		}
		cover.boost[c.Index] = math.Exp(sway * float64(lead) / float64(len(surprise)))
	}
	return cover.choose, nil
}

// resultLogprobs scores what follows the input in each one-example prompt. That
// is as many tokens as the prompt's end has in common with that text alone.
func (j *job) resultLogprobs(ctx context.Context, cases []*candidate, prompts [][]model.Token) ([][]float32, error) {
	_, tail := j.builder.Frame()
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = j.builder.Line(prompt.Case{Text: strings.TrimPrefix(c.Text, c.shown.Input)}) + tail
	}
	endings, err := j.model.Tokenize(ctx, texts)
	if err != nil {
		return nil, err
	}
	seqs := make([]model.Sequence, len(cases))
	for i, tokens := range prompts {
		from, ending := len(tokens), endings[i]
		for from > 1 && len(ending) > 0 && tokens[from-1] == ending[len(ending)-1] {
			from, ending = from-1, ending[:len(ending)-1]
		}
		seqs[i] = model.Sequence{Tokens: tokens, From: from}
	}
	return j.model.Logprobs(ctx, seqs)
}
