package embedded

import (
	"math"

	"exemplar/internal/model/embedded/kernel"
)

const lanes = kernel.Lanes

// tile is up to 32 rows of a pass on their way through the model.
//
// Its keys are those of its rows and of all their ancestors, in the tree's order.
// A mask hides from each row the ones that are not its own or its ancestors'.
type tile struct {
	// rows is ascending. Spare lanes repeat the last, and nobody reads them.
	rows      []int
	precision kernel.Precision
	// state is the residual stream, and queries those of the coming layer.
	state, queries []kernel.Vec
	cos, sin       []kernel.Vec

	// The keys are the first carried tokens of the path that earlier passes
	// left behind, and then spans of this pass's rows.
	carried int
	spans   []span
	// mask is added to the scores of the last len(mask) keys. Every row sees
	// the keys before those.
	mask []kernel.Vec
}

// span is consecutive rows, counted from the start of their pass.
type span struct{ first, length int }

func newTile(c *config) *tile {
	return &tile{
		state: kernel.NewVecs(c.Hidden), queries: kernel.NewVecs(c.queryWidth()),
		cos: kernel.NewVecs(c.HeadSize / 2), sin: kernel.NewVecs(c.HeadSize / 2),
	}
}

func (t *tile) rowOf(lane int) int { return t.rows[min(lane, len(t.rows)-1)] }

// laneState returns a copy of one lane's state.
func (t *tile) laneState(lane int) []float32 {
	state := make([]float32, len(t.state))
	for i := range state {
		state[i] = t.state[i][lane]
	}
	return state
}

// fill readies the tile for the first layer.
func (t *tile) fill(c *config, embedding *kernel.Weights, p *pass) {
	for lane := range lanes {
		for i, value := range embedding.Row(int(p.rows[t.rowOf(lane)].token)) {
			t.state[i][lane] = kernel.Float32(value)
		}
	}
	for i := range t.cos {
		frequency := math.Pow(c.Theta, -float64(i)/float64(len(t.cos)))
		for lane := range lanes {
			sin, cos := math.Sincos(float64(p.rows[t.rowOf(lane)].depth) * frequency)
			t.cos[i][lane], t.sin[i][lane] = float32(cos), float32(sin)
		}
	}
	t.carried, t.spans = p.ancestry(t.rows)
	t.fillMask(p)
}

// ancestry returns some rows together with their ancestors, in order: the number
// that lie before the pass, and spans of those within it. A row of -1 is none.
func (p *pass) ancestry(rows []int) (carried int, spans []span) {
	wanted := make([]bool, p.end-p.start)
	for _, r := range rows {
		for ; r >= p.start && !wanted[r-p.start]; r = int(p.rows[r].parent) {
			wanted[r-p.start] = true
		}
		if r >= 0 && r < p.start {
			carried = max(carried, int(p.rows[r].depth)+1)
		}
	}
	for i := range wanted {
		switch {
		case !wanted[i]:
		case i > 0 && wanted[i-1]:
			spans[len(spans)-1].length++
		default:
			spans = append(spans, span{i, 1})
		}
	}
	return carried, spans
}

func (t *tile) fillMask(p *pass) {
	const hidden = -1e30
	// In depth-first order, a stretch of rows shares every ancestor that lies above
	// the shallowest of them.
	shared := math.MaxInt
	for _, r := range p.rows[t.rows[0] : t.rowOf(lanes)+1] {
		shared = min(shared, int(r.depth))
	}
	keys, keyOf := t.carried, make([]int, p.end-p.start)
	for _, s := range t.spans {
		for i := range s.length {
			keyOf[s.first+i] = keys + i
		}
		keys += s.length
	}

	if cap(t.mask) < keys-shared {
		t.mask = kernel.NewVecs(keys - shared)
	}
	t.mask = t.mask[:keys-shared]
	allHidden := kernel.Filled(hidden)
	for key := range t.mask {
		t.mask[key] = allHidden
	}
	for lane := range lanes {
		for r := t.rowOf(lane); r >= 0 && int(p.rows[r].depth) >= shared; r = int(p.rows[r].parent) {
			key := int(p.rows[r].depth)
			if r >= p.start {
				key = keyOf[r-p.start]
			}
			t.mask[key-shared][lane] = 0
		}
	}
}
