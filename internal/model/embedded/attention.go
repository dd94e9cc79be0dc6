package embedded

import (
	"math"
	"slices"

	"exemplar/internal/model/embedded/kernel"
)

// attention is a worker's scratch space for attend.
type attention struct {
	// blocks holds the keys and values that a tile sees, and keys counts them.
	blocks []keyBlock
	keys   int
	scores []kernel.Vec
	// values holds one head's, as words.
	values []float32
	ones   []float32
}

// keyBlock is consecutive tokens of a memory.
type keyBlock struct {
	*memory
	span
}

// usesWords says whether attention multiplies 16-bit integers, at twice the rate
// of float32. Words go with 8-bit products, and are checked with them.
func (w *worker) usesWords() bool { return w.job.precision == kernel.Byte && w.HasWords() }

// attend adds a layer's attention to a tile's state. A masked key weighs
// exactly zero and the rest come in order of position, so a token's result is
// the same, bit for bit, in whatever tree it is computed.
func (w *worker) attend(t *tile, l *layer, carried, current *memory) {
	c := w.c
	w.findKeys(t, carried, current)
	sharing := c.Heads / c.KVHeads
	for head := range c.Heads {
		kvHead := head / sharing
		query, mixed := t.queries[head*c.HeadSize:][:c.HeadSize], w.mixed[head*c.HeadSize:][:c.HeadSize]
		if !w.usesWords() {
			w.attendInFloats(t, mixed, query, kvHead)
			continue
		}
		if head%sharing == 0 {
			w.gatherValues(l, kvHead)
		}
		w.attendInWords(t, mixed, query, kvHead)
	}
	x := w.operand(t, &l.out, w.mixed)
	w.Project(t.state, &l.out, 0, &x, true)
}

// findKeys sets blocks and keys, and makes room for as many.
func (w *worker) findKeys(t *tile, carried, current *memory) {
	w.blocks, w.keys = w.blocks[:0], t.carried
	if t.carried > 0 {
		w.blocks = append(w.blocks, keyBlock{carried, span{0, t.carried}})
	}
	for _, s := range t.spans {
		w.blocks = append(w.blocks, keyBlock{current, s})
		w.keys += s.length
	}
	if len(w.scores) < w.keys+kernel.Block {
		room := 2 * (w.keys + kernel.Block)
		w.scores, w.values = kernel.NewVecs(room), make([]float32, room*w.c.HeadSize)
		w.ones = slices.Repeat([]float32{1}, max(room, w.c.HeadSize))
	}
}

// weigh leaves each key's weight in scores, not yet divided by their sum, and the
// inverse of that in sum. score multiplies the query by a block of keys.
func (w *worker) weigh(t *tile, kvHead int, score func(scores []kernel.Vec, keys []float32)) {
	at := 0
	for _, b := range w.blocks {
		// The keys past the block's end may be anything, even half written. Their
		// scores are overwritten or never read.
		score(w.scores[at:at+w.Padded(b.length)], b.from(kvHead, b.first))
		at += b.length
	}
	w.Add(w.scores[w.keys-len(t.mask):], t.mask)
	w.Exponentiate(w.scores[:w.keys], &w.peak, &w.sum)
	for lane, sum := range w.sum {
		w.sum[lane] = 1 / sum
	}
}

// attendInFloats computes one head into mixed. It spoils the query.
func (w *worker) attendInFloats(t *tile, mixed, query []kernel.Vec, kvHead int) {
	c := w.c
	w.Scale(query, query, new(kernel.Filled(c.attentionScale())), w.ones)
	w.weigh(t, kvHead, func(scores []kernel.Vec, keys []float32) { w.Product(scores, keys, c.HeadSize, 1, query, false) })
	at := 0
	for _, b := range w.blocks {
		w.Product(mixed, b.from(c.KVHeads+kvHead, b.first), 1, c.HeadSize, w.scores[at:at+b.length], at > 0)
		at += b.length
	}
	w.Scale(mixed, mixed, &w.sum, w.ones)
}

// attendInWords is attendInFloats for what toWords and gatherValues wrote.
func (w *worker) attendInWords(t *tile, mixed, query []kernel.Vec, kvHead int) {
	c := w.c
	unit := w.Normalize(query, w.ones)
	for lane := range unit {
		unit[lane] *= c.attentionScale()
	}
	query = w.Words(query)
	w.weigh(t, kvHead, func(scores []kernel.Vec, keys []float32) { w.ProductWords(scores, keys, c.HeadSize, 1, query, &unit) })

	// The weights sum to LargestWord, so their product with any words fits 32 bits.
	for lane := range w.sum {
		w.sum[lane] *= kernel.LargestWord
	}
	w.Scale(w.scores, w.scores[:w.keys], &w.sum, w.ones)
	w.scores[w.keys] = kernel.Vec{} // the partner of an odd key out
	weights := w.Words(w.scores[:w.keys+w.keys%2])
	w.ProductWords(mixed, w.values, 1, c.HeadSize, weights, new(kernel.Filled(1.0/kernel.LargestWord)))
}

// toWords rewrites each head of keys as its words and then their unit, and counts
// the values in their units.
func (w *worker) toWords(l *layer, keys, values []kernel.Vec) {
	for head := range slices.Chunk(keys, w.c.HeadSize) {
		unit := w.Normalize(head, w.ones)
		words := w.Words(head)
		head[len(words)] = unit
	}
	inverse := make([]float32, len(values))
	for i, unit := range l.valueUnits {
		inverse[i] = 1 / unit
	}
	w.Scale(values, values, new(kernel.Filled(1)), inverse)
}

// gatherValues fills values: tokens are paired as their weights will be, and the
// units follow.
func (w *worker) gatherValues(l *layer, kvHead int) {
	size, at := w.c.HeadSize, 0
	for _, b := range w.blocks {
		at += copy(w.values[at:], b.from(w.c.KVHeads+kvHead, b.first)[:b.length*size])
	}
	half := (w.keys + 1) / 2 * size
	w.Join(w.values[:half], w.values, w.values[half:])
	copy(w.values[half:], l.valueUnits[kvHead*size:][:size])
}

// fillValueUnits picks units in which no value can overflow a word. The input of a
// layer is normalized, so a value is at most its row's norm times that input's.
func (l *layer) fillValueUnits() {
	const headroom = 1.1 // for the error of 8-bit products
	for row := range l.valueUnits {
		var squares float32
		for i, weight := range l.value.Row(row) {
			scaled := kernel.Float32(weight) * l.attentionNorm[i]
			squares += scaled * scaled
		}
		largest := math.Sqrt(float64(squares) * float64(l.value.Columns))
		if l.bias != nil {
			largest += math.Abs(float64(l.bias[len(l.bias)-len(l.valueUnits)+row]))
		}
		l.valueUnits[row] = float32(max(headroom*largest/kernel.LargestWord, 1e-30))
	}
}
