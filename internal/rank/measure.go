package rank

import (
	"context"
	"math"

	"exemplar/internal/prompt"
	"exemplar/internal/testcase"
)

const (
	// maxTokens caps every budget, so that no request makes a prompt of any size.
	maxTokens = 1 << 20
	// maxTokenBytes is more than any text averages over a token. A case that is
	// longer than its budget even so is not worth counting.
	maxTokenBytes = 128
	// countBatchBytes bounds the text that is held for counting at once.
	countBatchBytes = 256 << 10
)

// Pool is the cases that a request could show, with their costs.
type Pool struct {
	// Open holds those cases in the request's order, the pinned ones among them.
	Open []*Candidate
	// Size is the number of the request's examples, which bounds every Candidate's Index.
	Size int
	// Budgeted is false where only the number of cases is capped.
	Budgeted bool

	builder   *prompt.Builder
	described func() *described
	limits    limits
	pinned    []*Candidate
	// room is what the pinned cases leave.
	room room
	// shared holds the cost of each piece that several cases may need, and users those cases.
	shared []cost
	users  [][]*Candidate
}

// cost is a number of tokens in the prompt and in its block of examples. Only
// those that a request's limits need are counted.
type cost struct{ prompt, block int }

func (c cost) plus(other cost) cost { return cost{c.prompt + other.prompt, c.block + other.block} }

func (c cost) minus(other cost) cost { return cost{c.prompt - other.prompt, c.block - other.block} }

func (c cost) within(limit cost) bool { return c.prompt <= limit.prompt && c.block <= limit.block }

func (c cost) tokens() int { return max(c.prompt, c.block, 1) }

// limits are a request's caps, with their defaults.
type limits struct {
	budget   cost
	examples int
	// inPrompt and inBlock say which costs are counted.
	inPrompt, inBlock bool
	// defaulted is set where the caller gave no limit, so that pins may exceed it.
	defaulted bool
}

func limitsOf(req Request) limits {
	l := limits{budget: cost{math.MaxInt32, math.MaxInt32}, examples: math.MaxInt32}
	if req.MaxExamples != nil {
		l.examples = *req.MaxExamples
	}
	switch {
	case req.ExampleBudget != nil:
		l.inBlock, l.budget.block = true, min(*req.ExampleBudget, maxTokens)
	case req.TokenBudget == nil && req.MaxExamples == nil:
		l.inBlock, l.budget.block, l.defaulted = true, DefaultExampleBudget, true
	}
	if req.TokenBudget != nil {
		l.inPrompt, l.budget.prompt = true, min(*req.TokenBudget, maxTokens)
	} else if !l.inBlock {
		l.inPrompt, l.budget.prompt = true, maxTokens
	}
	return l
}

// measure is the stage that finds what each case costs, which could ever be
// shown, and the room that the pinned ones leave.
func measure(ctx context.Context, req Request, s *suite, counter Counter) (*Pool, error) {
	p := &Pool{Size: len(s.cases), builder: s.builder, described: s.described, limits: limitsOf(req)}
	p.Budgeted = req.TokenBudget != nil || p.limits.inBlock
	if err := p.pin(s); err != nil {
		return nil, err
	}
	empty, err := p.measureRoom(ctx, counter)
	if err != nil {
		return nil, err
	}
	if err := p.measureCases(ctx, s, counter); err != nil {
		return nil, err
	}
	nothing := p.newSelection(empty)
	p.users = make([][]*Candidate, len(p.shared))
	for i := range s.cases {
		c := &s.cases[i]
		alone := nothing.cost(c)
		c.Tokens = alone.tokens()
		if c.standing == "" && !c.Oversize && (c.Pinned || alone.within(empty.tokens)) {
			p.Open = append(p.Open, c)
			for _, piece := range c.shared {
				p.users[piece] = append(p.users[piece], c)
			}
		}
	}
	return p, nil
}

// pin collects the pinned cases. A cap of zero examples always gives a prompt with none.
func (p *Pool) pin(s *suite) error {
	for i := range s.cases {
		c := &s.cases[i]
		if !c.Pinned || p.limits.examples == 0 {
			continue
		}
		if c.Oversize {
			return impossible(placeOf(i, c.Origin), "is pinned, but is longer than the %d bytes that a case may have", testcase.MaxBytes)
		}
		p.pinned = append(p.pinned, c)
	}
	if len(p.pinned) > p.limits.examples {
		return impossible("max_examples", "is %d, but %d examples are pinned; raise it or pin fewer", p.limits.examples, len(p.pinned))
	}
	return nil
}

// measureRoom sets the room that the pinned cases leave, and returns what there would be without them.
func (p *Pool) measureRoom(ctx context.Context, counter Counter) (empty room, err error) {
	least, err := p.render(ctx, counter, p.pinned)
	if err != nil {
		return room{}, err
	}
	budget := &p.limits.budget
	if p.limits.defaulted {
		budget.block = min(max(budget.block, least.cost.block), maxTokens)
	}
	switch {
	case least.cost.prompt > budget.prompt && len(p.pinned) > 0:
		return room{}, impossible("token_budget", "the description and the pinned examples need %d tokens, but the budget is %d; raise it or pin fewer", least.cost.prompt, budget.prompt)
	case least.cost.prompt > budget.prompt:
		return room{}, impossible("token_budget", "the description alone needs %d tokens, but the budget is %d; raise it or shorten the description", least.cost.prompt, budget.prompt)
	case least.cost.block > budget.block:
		return room{}, impossible("example_budget", "the pinned examples need %d tokens, but the budget is %d; raise it or pin fewer", least.cost.block, budget.block)
	}

	empty = room{*budget, p.limits.examples}
	if p.limits.inPrompt {
		counts, err := counter.Count(ctx, []string{p.builder.Bare()})
		if err != nil {
			return room{}, err
		}
		empty.tokens.prompt -= counts[0]
	}
	p.room = empty
	if len(p.pinned) > 0 {
		p.room = room{budget.minus(least.cost), p.limits.examples - len(p.pinned)}
	}
	return empty, nil
}

// measureCases counts each case's own text, and each shared piece once.
func (p *Pool) measureCases(ctx context.Context, s *suite, counter Counter) error {
	// Tokens merge across the ends of a line, so a piece of the prompt is counted
	// between a little of what surrounds it.
	_, tail := p.builder.Frame()
	after := []rune(tail[:min(len(tail), 32)])
	following := string(after[:min(len(after), 8)])
	inPrompt := tally{counter: counter, before: "\n", after: following}
	inBlock := tally{counter: counter}

	longest := maxTokenBytes * min(p.limits.budget.prompt, p.limits.budget.block)
	known := map[string]int32{}
	var shared []*cost
	var pieces []prompt.Piece
	for i := range s.cases {
		c := &s.cases[i]
		c.own, c.shared = cost{}, nil
		if c.Oversize || c.standing == Unscored || len(c.Text) > longest && !c.Pinned {
			c.own = cost{len(c.Text), len(c.Text)}
			continue
		}
		pieces = p.builder.Pieces(pieces[:0], &c.Case)
		for _, piece := range pieces {
			into := &c.own
			if piece.Key != "" {
				id, seen := known[piece.Key]
				if seen {
					c.shared = append(c.shared, id)
					continue
				}
				into, known[piece.Key] = &cost{}, int32(len(shared))
				c.shared, shared = append(c.shared, int32(len(shared))), append(shared, into)
			}
			if p.limits.inPrompt {
				inPrompt.add(ctx, p.builder.InPrompt(piece), &into.prompt)
			}
			if p.limits.inBlock {
				inBlock.add(ctx, piece.InBlock(), &into.block)
			}
		}
	}
	if err := inPrompt.flush(ctx); err != nil {
		return err
	}
	if err := inBlock.flush(ctx); err != nil {
		return err
	}
	for _, piece := range shared {
		p.shared = append(p.shared, *piece)
	}
	return nil
}

// tally counts texts in batches, each between before and after, whose own tokens it takes off.
type tally struct {
	counter       Counter
	before, after string

	texts   []string
	results []*int
	bytes   int
	err     error
}

func (t *tally) add(ctx context.Context, text string, result *int) {
	t.texts, t.results = append(t.texts, t.before+text+t.after), append(t.results, result)
	t.bytes += len(text)
	if t.bytes > countBatchBytes {
		t.err = t.flush(ctx)
	}
}

// flush sets the results of the texts so far, and returns the first error that counting has met.
func (t *tally) flush(ctx context.Context) error {
	texts, results := t.texts, t.results
	t.texts, t.results, t.bytes = texts[:0], results[:0], 0
	if t.err != nil || len(texts) == 0 {
		return t.err
	}
	counts, err := t.counter.Count(ctx, append(texts, t.before+t.after))
	if err != nil {
		return err
	}
	for i, result := range results {
		*result = max(counts[i]-counts[len(results)], 1)
	}
	return nil
}
