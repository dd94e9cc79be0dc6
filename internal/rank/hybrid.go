package rank

import (
	"cmp"
	"context"
	"slices"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

const (
	// The model reads at most this many cases, of this many tokens in all.
	shortlistSize, shortlistTokens = 16, 448
	// It reads at most this much of the description, so that its time is bounded too.
	descriptionBytes = 600
	// patience is how long a request with no deadline waits for a model that neither answers nor fails.
	patience = 10 * time.Second
)

// hybrid is coverage, leaning to the shortlisted cases whose results the model
// would not have guessed. Without the model it is coverage alone.
type hybrid struct{ *scorer }

func (r hybrid) Score(ctx context.Context, pool *Pool) (Scores, error) {
	cover := newCover(pool)
	if pool.FitsWhole() {
		return Scores{Picker: cover}, nil
	}
	err := r.consult(ctx, cover)
	degraded := cutBy(ctx, err)
	if err != nil && degraded == "" {
		return Scores{}, err
	}
	if degraded == CutByDeadline && r.deadline.IsZero() {
		degraded = CutByOutage
	}
	cover.weigh(fitted())
	return Scores{Picker: cover, Degraded: degraded}, nil
}

// consult gives a cover the model's surprise at its shortlist. Only the order of
// the surprises counts, so any model's scale will do.
func (r hybrid) consult(ctx context.Context, v *cover) error {
	read, surprises, err := r.surprises(ctx, v.shortlist(shortlistSize))
	for i, own := range surprises {
		lead := 0
		for _, other := range surprises {
			lead += cmp.Compare(own, other)
		}
		v.surprise[read[i].Index] = float64(lead) / float64(len(surprises))
	}
	return err
}

// surprises shows the model one prompt with as many of the cases as it has room
// for. It returns those, and the nats of each one's result given the cases
// before it. The description is paid for once, on any model source.
func (r hybrid) surprises(ctx context.Context, cases []*Candidate) (read []*Candidate, nats []float64, err error) {
	left := shortlistTokens
	for _, c := range cases {
		if c.Tokens <= left {
			read, left = append(read, c), left-c.Tokens
		}
	}
	if len(read) == 0 {
		return nil, nil, nil
	}
	defer r.timed(time.Now())
	if !r.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.deadline)
		defer cancel()
	}
	info, err := r.model.Check(ctx) // a command loads its model here
	if err != nil {
		return nil, nil, err
	}
	if r.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}

	text, spans := r.builder.Abridged(descriptionBytes).Scored(casesOf(read)...)
	tokens, err := r.model.Tokenize(ctx, []string{text})
	if err != nil || len(tokens[0]) > info.Context {
		return nil, nil, err
	}
	spelled, err := r.model.Spell(ctx, tokens[0])
	if err != nil {
		return nil, nil, err
	}
	owners := resultOwners(spelled, len(text), spans)
	seq := model.Sequence{Tokens: tokens[0], From: 1, Skip: make([]bool, len(owners))}
	for i, owner := range owners {
		seq.Skip[i] = owner < 0
	}
	logprobs, err := r.model.Logprobs(ctx, []model.Sequence{seq})
	if err != nil {
		return nil, nil, err
	}
	if scored, _ := r.model.Usage(); scored == 0 {
		r.cachedBeside = len(read) - 1
	}
	nats = make([]float64, len(read))
	for i, owner := range owners[1:] {
		if owner >= 0 {
			nats[owner] -= float64(logprobs[0][i])
		}
	}
	return read, nats, nil
}

// resultOwners returns, for each token of a prompt of some size, the first case whose
// result or line end it overlaps, or -1. Places count from the prompt's end, since
// some tokenizers add to its start.
func resultOwners(spelled []string, size int, spans []prompt.Span) []int {
	owners := make([]int, len(spelled))
	start := size
	for i, token := range slices.Backward(spelled) {
		start -= len(token)
		owners[i] = slices.IndexFunc(spans, func(s prompt.Span) bool { return s.Result < start+len(token) && start <= s.End })
	}
	return owners
}
