package rank

import (
	"context"
	"slices"
	"strings"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/prompt"
)

const (
	// A batch of prompts is bounded in number and in tokens, for the memory that it takes.
	maxBatch, maxBatchTokens = 1024, 1 << 20
	// firstBatch is what a deadline risks before the model's pace is known.
	firstBatch = 2
)

// scorer is the model as one request uses it.
type scorer struct {
	model   *model.View
	builder *prompt.Builder
	// deadline is the zero time where there is none.
	deadline time.Time

	elapsed time.Duration
	// cachedBeside counts the cached examples beyond one for each cached sequence.
	cachedBeside int
}

func (s *scorer) usage() (scoredTokens, cachedExamples int) {
	scoredTokens, sequences := s.model.Usage()
	return scoredTokens, sequences + s.cachedBeside
}

// timed adds the time from start to now to the model's.
func (s *scorer) timed(start time.Time) { s.elapsed += time.Since(start) }

// batchFunc asks the model about the one-example prompts of some cases.
type batchFunc func(ctx context.Context, cases []*Candidate, prompts [][]model.Token) error

// each gives the one-example prompts of cases to fn in order, a batch at a time.
// It returns the cases that exceed the model's context and, with an error, those
// that it did not reach.
func (s *scorer) each(ctx context.Context, cases []*Candidate, fn batchFunc) (tooLong, unreached []*Candidate, err error) {
	defer s.timed(time.Now())
	size := maxBatch
	if !s.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.deadline)
		defer cancel()
		size = firstBatch
	}
	prompts, err := s.newPrompts(ctx)
	if err != nil {
		return nil, cases, err
	}
	if prompts.frameTokens >= prompts.contextTokens {
		return nil, cases, impossible("description", "needs %d tokens, but the model reads at most %d; shorten it or use the coverage ranker",
			prompts.frameTokens, prompts.contextTokens)
	}
	for len(cases) > 0 {
		start := time.Now()
		batch := cases[:prompts.fitting(cases[:min(size, len(cases))])]
		fits, tokens, over, err := prompts.tokenize(ctx, batch)
		if err == nil {
			err = fn(ctx, fits, tokens)
		}
		if err != nil {
			return tooLong, cases, err
		}
		tooLong, cases = append(tooLong, over...), cases[len(batch):]
		if !s.deadline.IsZero() {
			// A batch that the deadline cuts is lost, so aim well short of it. The
			// last one may have come from the cache, so grow by steps.
			affordable := 0.6 * float64(len(batch)) * time.Until(s.deadline).Seconds() / time.Since(start).Seconds()
			size = int(max(min(affordable, float64(min(4*size, maxBatch))), 1))
		}
	}
	return tooLong, nil, nil
}

func (s *scorer) logprobs(ctx context.Context, prompts [][]model.Token) ([][]float32, error) {
	seqs := make([]model.Sequence, len(prompts))
	for i, tokens := range prompts {
		seqs[i] = model.Sequence{Tokens: tokens, From: 1}
	}
	return s.model.Logprobs(ctx, seqs)
}

// prompts tokenizes one-example prompts. The description is tokenized once: each
// prompt is cut to its last lines, whose tokens are joined to the description's.
type prompts struct {
	*scorer
	// contextTokens is the most that the model reads, and frameTokens what the template takes with no example.
	contextTokens, frameTokens int
	// cut is how many bytes are left off each prompt, and stem their tokens.
	cut  int
	stem []model.Token
	// overlap is the tokens that start a prompt so cut, and that the stem makes up for.
	overlap []model.Token
}

func (s *scorer) newPrompts(ctx context.Context) (*prompts, error) {
	const keptBytes = 256
	info, err := s.model.Check(ctx)
	if err != nil {
		return nil, err
	}
	head, tail := s.builder.Frame()
	cut := strings.LastIndexAny(head[:max(len(head)-keptBytes, 0)], " \n") + 1
	tokens, err := s.model.Tokenize(ctx, []string{head + tail, head, head[cut:]})
	if err != nil {
		return nil, err
	}
	p := &prompts{scorer: s, contextTokens: info.Context, frameTokens: len(tokens[0])}
	whole, end := tokens[1], tokens[2]
	// Join in the middle of what is kept, far from both the cut and the case.
	agreeing := len(end) - len(end)/4
	if cut > 0 && agreeing <= len(whole) && slices.Equal(whole[len(whole)-agreeing:], end[len(end)-agreeing:]) {
		p.cut, p.overlap = cut, end[:len(end)/2]
		p.stem = whole[:len(whole)-len(end)+len(p.overlap)]
	}
	return p, nil
}

// fitting returns how many of the cases, one at least, make a batch.
func (p *prompts) fitting(cases []*Candidate) int {
	total := 0
	for i, c := range cases {
		total += p.frameTokens + c.Tokens
		if total > maxBatchTokens {
			return max(i, 1)
		}
	}
	return len(cases)
}

// tokenize returns the cases whose prompts the model can read, those prompts, and the other cases.
func (p *prompts) tokenize(ctx context.Context, cases []*Candidate) (fits []*Candidate, tokens [][]model.Token, tooLong []*Candidate, err error) {
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = strings.Clone(p.builder.Render(c.Case)[p.cut:])
	}
	ends, err := p.model.Tokenize(ctx, texts)
	if err != nil {
		return nil, nil, nil, err
	}
	for i, c := range cases {
		shared := model.SharedPrefix(ends[i], p.overlap)
		whole := slices.Concat(p.stem[:len(p.stem)-len(p.overlap)+shared], ends[i][shared:])
		if len(whole) > p.contextTokens {
			tooLong = append(tooLong, c)
		} else {
			fits, tokens = append(fits, c), append(tokens, whole)
		}
	}
	return fits, tokens, tooLong, nil
}
