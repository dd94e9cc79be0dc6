package embedded

import (
	"context"
	"math"
	"slices"

	"exemplar/internal/model/embedded/kernel"
)

// slabRows is the part of the vocabulary that a worker takes at a time. Its
// weights stay in the second-level cache while every tile goes by, and its logits
// in the first.
const slabRows = 256

// slabSum is Σ exp(logit) over one slab for one tile, as sum·exp(peak).
type slabSum struct{ peak, sum kernel.Vec }

// asking is a tile of rows that have queries, gathered from the tiles of a pass.
type asking struct {
	tile
	input   kernel.Operand
	targets []target
}

// target is a query on its way through the vocabulary.
type target struct {
	lane, token int
	// logit is as the products gave it, and exact is in full precision.
	logit, exact float32
	answer       *float32
}

func newAsking(c *config) *asking { return &asking{tile: tile{state: kernel.NewVecs(c.Hidden)}} }

// logprobs returns the answers to a tree's sorted queries. It sets the job's read.
func (m *machine) logprobs(ctx context.Context, t *tree, queries []query, j job) ([]float32, error) {
	answers := make([]float32, len(queries))
	j.read = func(p *pass) error { return m.answer(ctx, m.gather(p, queries, answers)) }
	return answers, m.run(ctx, t, &j)
}

// gather packs the rows of a pass that have queries into as few tiles as it can.
func (m *machine) gather(p *pass, queries []query, answers []float32) []*asking {
	asks := m.asks[:0]
	filling := map[kernel.Precision]*asking{}
	for _, t := range p.tiles {
		for lane, r := range t.rows {
			first, _ := slices.BinarySearchFunc(queries, query{row: int32(r)}, query.compare)
			end, _ := slices.BinarySearchFunc(queries, query{row: int32(r + 1)}, query.compare)
			if first == end {
				continue
			}
			precision := headPrecision(t.precision, int(p.rows[r].depth))
			ask := filling[precision]
			if ask == nil || len(ask.rows) == lanes {
				ask, asks = m.asks[len(asks)], asks[:len(asks)+1]
				ask.rows, ask.targets, ask.precision = ask.rows[:0], ask.targets[:0], precision
				filling[precision] = ask
				clear(ask.state)
			}
			to := len(ask.rows)
			ask.rows = append(ask.rows, r)
			for i := range t.state {
				ask.state[i][to] = t.state[i][lane]
			}
			for i := first; i < end; i++ {
				ask.targets = append(ask.targets, target{lane: to, token: int(queries[i].token), answer: &answers[i]})
			}
		}
	}
	return asks
}

// answer finds the logprob of every target. The logits are never held all at once.
func (m *machine) answer(ctx context.Context, asks []*asking) error {
	if len(asks) == 0 {
		return nil
	}
	head := &m.w.head
	err := m.workers.each(ctx, len(asks), func(w *worker, i int) {
		ask := asks[i]
		for j := range ask.targets {
			ask.targets[j].findExact(head, ask.state)
		}
		ask.input = w.Prepare(ask.state, head, ask.precision)
	})
	if err != nil {
		return err
	}

	slabs := (m.c.Vocabulary + slabRows - 1) / slabRows
	m.slabs = slices.Grow(m.slabs[:0], slabs*len(asks))[:slabs*len(asks)]
	err = m.workers.each(ctx, slabs, func(w *worker, slab int) {
		first := slab * slabRows
		logits := w.logits[:min(slabRows, m.c.Vocabulary-first)]
		for i, ask := range asks {
			w.Project(logits, head, first, &ask.input, false)
			for j := range ask.targets {
				t := &ask.targets[j]
				if at := t.token - first; at >= 0 && at < len(logits) {
					t.logit = logits[at][t.lane]
				}
			}
			total := &m.slabs[i*slabs+slab]
			w.Exponentiate(logits, &total.peak, &total.sum)
		}
	})
	if err != nil {
		return err
	}
	return m.workers.each(ctx, len(asks), func(w *worker, i int) {
		total := w.joinSlabs(m.slabs[i*slabs:][:slabs])
		for _, t := range asks[i].targets {
			*t.answer = t.logprob(&total)
		}
	})
}

func (t *target) findExact(head *kernel.Weights, state []kernel.Vec) {
	for i, weight := range head.Row(t.token) {
		t.exact += kernel.Float32(weight) * state[i][t.lane]
	}
}

// logprob puts the exact logit in place of the computed one, in the sum as well.
// The rounding of the other logits mostly cancels.
func (t *target) logprob(total *slabSum) float32 {
	peak := total.peak[t.lane]
	others := max(float64(total.sum[t.lane])-math.Exp(float64(t.logit-peak)), 0)
	own := float64(t.exact - peak)
	return float32(own - math.Log(others+math.Exp(own)))
}

// joinSlabs returns the sum over the whole vocabulary.
func (w *worker) joinSlabs(slabs []slabSum) slabSum {
	var total slabSum
	weights := make([]kernel.Vec, len(slabs))
	for i := range slabs {
		weights[i] = slabs[i].peak
	}
	w.Exponentiate(weights, &total.peak, &w.sum)
	for i := range slabs {
		for lane, sum := range &slabs[i].sum {
			total.sum[lane] += sum * weights[i][lane]
		}
	}
	return total
}
