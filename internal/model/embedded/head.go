package embedded

import (
	"context"
	"math"
	"slices"

	"exemplar/internal/model/embedded/kernel"
)

// slabRows is the part of the vocabulary that a worker takes at a time. Its
// weights stay in the second-level cache while every tile goes by.
const slabRows = 512

// slabSum is Σ exp(logit) over one slab for one tile, as sum·exp(peak).
type slabSum struct{ peak, sum kernel.Vec }

// asking is a tile with queries, and where their answers go.
type asking struct {
	*tile
	input   kernel.Operand
	queries []query
	answers []float32
}

// answer fills in the logprobs of the sorted queries that fall in this pass,
// and returns how many do. The logits are never held all at once.
func (m *machine) answer(ctx context.Context, tiles []*tile, start int, queries []query, answers []float32) (int, error) {
	var asks []asking
	done := 0
	for _, t := range tiles {
		end, _ := slices.BinarySearchFunc(queries, query{row: int32(start + t.first + lanes)}, query.compare)
		if end > done {
			asks = append(asks, asking{tile: t, queries: queries[done:end], answers: answers[done:end]})
		}
		done = end
	}
	if len(asks) == 0 {
		return 0, nil
	}
	for i := range asks {
		w, state := m.workers[0], asks[i].state
		w.RMSNorm(state, state, m.w.norm, m.c.Epsilon)
		asks[i].input = w.Prepare(state)
	}

	slabs := (m.c.Vocabulary + slabRows - 1) / slabRows
	m.slabs = slices.Grow(m.slabs[:0], slabs*len(asks))[:slabs*len(asks)]
	err := m.each(ctx, slabs, func(w *worker, slab int) {
		first := slab * slabRows
		logits := w.logits[:min(slabRows, m.c.Vocabulary-first)]
		for i, ask := range asks {
			w.Project(logits, m.w.head.From(first), ask.input, false)
			for j, q := range ask.queries {
				if at := int(q.token) - first; at >= 0 && at < len(logits) {
					ask.answers[j] = logits[at][q.row%lanes]
				}
			}
			total := &m.slabs[i*slabs+slab]
			w.Exponentiate(logits, &total.peak, &total.sum)
		}
	})
	if err != nil {
		return 0, err
	}
	return done, m.each(ctx, len(asks), func(_ *worker, i int) {
		for j, q := range asks[i].queries {
			asks[i].answers[j] -= logSumExp(m.slabs[i*slabs:][:slabs], int(q.row%lanes))
		}
	})
}

func logSumExp(slabs []slabSum, lane int) float32 {
	peak := slabs[0].peak[lane]
	for i := range slabs {
		peak = max(peak, slabs[i].peak[lane])
	}
	var sum float64
	for i := range slabs {
		sum += float64(slabs[i].sum[lane]) * math.Exp(float64(slabs[i].peak[lane]-peak))
	}
	return peak + float32(math.Log(sum))
}
