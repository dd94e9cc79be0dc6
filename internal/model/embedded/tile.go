package embedded

import (
	"math"
	"slices"

	"exemplar/internal/model/embedded/kernel"
)

const lanes = kernel.Lanes

// tile is up to 32 consecutive rows of a tree on their way through the model.
//
// In depth-first order, whatever one of them attends to is either an ancestor
// of the first or in the tile. Those are the tile's keys, in that order, and a
// mask hides from each row the ones that are not its own ancestors.
type tile struct {
	// first is the tile's first row, counted from the start of its pass.
	first int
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

type span struct{ first, length int }

func newTile(c *config, index int) *tile {
	return &tile{
		first: index * lanes,
		state: kernel.NewVecs(c.Hidden), queries: kernel.NewVecs(c.queryWidth()),
		cos: kernel.NewVecs(c.HeadSize / 2), sin: kernel.NewVecs(c.HeadSize / 2),
	}
}

// fill loads the tile with its rows of the pass that starts at row start.
func (t *tile) fill(c *config, embedding kernel.Weights, rows []row, start int) {
	// Spare lanes repeat the last row, as siblings that nobody reads.
	var own [lanes]row
	for lane := range own {
		own[lane] = rows[min(start+t.first+lane, len(rows)-1)]
		for i, value := range embedding.From(int(own[lane].token)).Data[:c.Hidden] {
			t.state[i][lane] = kernel.Float32(value)
		}
	}
	for i := range t.cos {
		frequency := math.Pow(c.Theta, -float64(i)/float64(len(t.cos)))
		for lane, r := range own {
			sin, cos := math.Sincos(float64(r.depth) * frequency)
			t.cos[i][lane], t.sin[i][lane] = float32(cos), float32(sin)
		}
	}
	t.carried, t.spans = ancestry(rows, start, start+t.first)
	t.spans = append(t.spans, span{t.first, lanes})
	t.fillMask(&own)
}

// ancestry returns the ancestors of row r, root first: the number that lie
// before the pass that begins at start, and spans of those within it.
func ancestry(rows []row, start, r int) (carried int, spans []span) {
	carried = int(rows[r].depth)
	for p := int(rows[r].parent); p >= start; p = int(rows[p].parent) {
		carried--
		if last := len(spans) - 1; last >= 0 && spans[last].first == p-start+1 {
			spans[last] = span{p - start, spans[last].length + 1}
		} else {
			spans = append(spans, span{p - start, 1})
		}
	}
	slices.Reverse(spans)
	return carried, spans
}

func (t *tile) fillMask(own *[lanes]row) {
	const hidden = -1e30
	shallowest := own[0].depth
	for _, r := range own {
		shallowest = min(shallowest, r.depth)
	}
	var depths []int32
	for depth := shallowest; depth < own[0].depth; depth++ {
		depths = append(depths, depth)
	}
	outside := len(depths)
	for _, r := range own {
		depths = append(depths, r.depth)
	}

	if cap(t.mask) < len(depths) {
		t.mask = kernel.NewVecs(len(depths))
	}
	t.mask = t.mask[:len(depths)]
	for lane, r := range own {
		// Going back from a row, each key that is shallower than all since is
		// the next of its ancestors.
		above := r.depth + 1
		for key, depth := range slices.Backward(depths) {
			t.mask[key][lane] = hidden
			if key <= outside+lane && depth < above {
				t.mask[key][lane], above = 0, depth
			}
		}
	}
}
