package rank

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

const (
	// The model reads at most this many cases, of this many tokens in all.
	shortlistSize, shortlistTokens = 12, 384
	// sway bounds the model's say: the most surprising case of the shortlist
	// gains about this share of its worth, and the least loses as much. On the
	// training problems a larger one ruled out fewer wrong programs.
	sway = 0.05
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
	due, late := time.Now().Add(patience), CutByOutage
	if !j.Deadline.IsZero() && j.Deadline.Before(due) {
		due, late = j.Deadline, CutByDeadline
	}
	scoring, cancel := context.WithDeadline(ctx, due)
	defer cancel()
	shortlist, surprises, err := j.surprises(scoring, cover.shortlist(j.room, shortlistSize))
	switch j.degraded = cutBy(ctx, err); {
	case j.degraded == CutByDeadline:
		j.degraded = late
	case j.degraded == "" && err != nil:
		return nil, err
	}

	// Only the order of the surprises counts, so any model's scale will do.
	for i, own := range surprises {
		lead := 0
		for _, other := range surprises {
			lead += cmp.Compare(own, other)
		}
		cover.boost[shortlist[i].Index] = math.Exp(sway * float64(lead) / float64(len(surprises)))
	}
	return cover.choose, nil
}

// surprises shows the model one prompt with as many of the cases as it has room
// for. It returns those, and the nats of each one's result given the cases
// before it. The description is paid for once, on any model source.
func (j *job) surprises(ctx context.Context, cases []*candidate) (read []*candidate, nats []float64, err error) {
	if len(cases) == 0 {
		return nil, nil, nil
	}
	defer func(start time.Time) { j.modelTime += time.Since(start) }(time.Now())
	info, err := j.model.Check(ctx)
	if err != nil {
		return nil, nil, err
	}
	left := room{min(shortlistTokens, info.Context-j.frame), len(cases)}
	if read = slices.DeleteFunc(cases, func(c *candidate) bool { return !left.take(c) }); len(read) == 0 {
		return nil, nil, nil
	}
	tokens, err := j.model.Tokenize(ctx, []string{j.render(read...)})
	if err != nil || len(tokens[0]) > info.Context {
		return nil, nil, err
	}
	spelled, err := j.model.Spell(ctx, tokens[0])
	if err != nil {
		return nil, nil, err
	}

	owners := j.resultOwners(read, spelled)
	seq := model.Sequence{Tokens: tokens[0], From: 1, Skip: make([]bool, len(owners))}
	for i, owner := range owners {
		seq.Skip[i] = owner < 0
	}
	logprobs, err := j.model.Logprobs(ctx, []model.Sequence{seq})
	if err != nil {
		return nil, nil, err
	}
	j.examplesPerSequence, nats = len(read), make([]float64, len(read))
	for i, owner := range owners[1:] {
		if owner >= 0 {
			nats[owner] -= float64(logprobs[0][i])
		}
	}
	return read, nats, nil
}

// resultOwners returns, for each token of the prompt that shows the cases, the
// case in which it starts after the input, or -1. Places are counted in bytes
// from the prompt's end, since some tokenizers add to its start.
func (j *job) resultOwners(cases []*candidate, spelled []string) []int {
	_, tail := j.builder.Frame()
	owners := slices.Repeat([]int{-1}, len(spelled))
	token, start, lineEnd := len(spelled), 0, len(tail)
	for i, c := range slices.Backward(cases) {
		line, input := j.builder.Line(c.shown), j.builder.Line(prompt.Case{Text: c.shown.Input})
		result := strings.TrimPrefix(line, strings.TrimSuffix(input, "\n"))
		for token > 0 && start+len(spelled[token-1]) <= lineEnd+len(result) {
			token--
			if start += len(spelled[token]); start > lineEnd {
				owners[token] = i
			}
		}
		lineEnd += len(line)
	}
	return owners
}
