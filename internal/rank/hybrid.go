package rank

import (
	"context"
	"math"
	"time"

	"exemplar/internal/model"
)

const (
	// shortlistSize is how many cases hybrid pays the model for.
	shortlistSize = 12
	// patience is how long hybrid waits for a model that neither answers nor fails.
	patience = 20 * time.Second
)

// hybrid is coverage, with the worth of each shortlisted case scaled by how
// much the model is surprised at it. Without the model it is coverage alone.
func (j *job) hybrid(ctx context.Context) (chooser, error) {
	cover := newCover(j)
	if j.countBytes {
		return cover.choose, nil
	}
	shortlist := cover.shortlist(j.room, shortlistSize)

	surprise := map[*candidate]float64{}
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, _, err := j.score(patient, shortlist, j.Deadline, func(ctx context.Context, cases []*candidate, prompts [][]model.Token) error {
		logprobs, err := j.logprobs(ctx, prompts)
		for i := range logprobs {
			surprise[cases[i]] = model.LogPerplexity(logprobs[i])
		}
		return err
	})
	if j.degraded = cutBy(ctx, err); j.degraded == "" && err != nil {
		return nil, err
	}
	if j.degraded == CutByDeadline && j.Deadline.IsZero() {
		j.degraded = CutByOutage
	}
	var mean float64
	for _, c := range shortlist {
		mean += surprise[c] / float64(max(len(surprise), 1))
	}
	for c, s := range surprise {
		cover.boost[c.Index] = math.Exp(0.3 * (s - mean))
	}
	return cover.choose, nil
}
