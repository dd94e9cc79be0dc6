package embedded

import (
	"math"
	"slices"

	"exemplar/internal/model/embedded/kernel"
)

// gateRows is how many of the MLP's gates are computed at a time, so that they
// are still in the first-level cache when the activation reads them.
const gateRows = 32

// worker is one core's scratch space for running tiles through layers.
type worker struct {
	*kernel.Multiplier
	c *config

	normed, keysValues, mixed, inner, ups, scores, logits []kernel.Vec
	peak, sum                                             kernel.Vec
	ones                                                  []float32
	blocks                                                []keyBlock
	// observe is that of the job in hand.
	observe observer
}

// keyBlock is the keys and values of consecutive tokens.
type keyBlock struct {
	memory []float32
	length int
}

func newWorker(c *config, set *kernel.Set) *worker {
	return &worker{
		Multiplier: kernel.NewMultiplier(set), c: c,
		normed: kernel.NewVecs(c.Hidden), keysValues: kernel.NewVecs(2 * c.keyWidth()),
		mixed: kernel.NewVecs(c.queryWidth()), inner: kernel.NewVecs(c.Inner),
		ups: kernel.NewVecs(gateRows), logits: kernel.NewVecs(slabRows),
		ones: slices.Repeat([]float32{1}, c.HeadSize),
	}
}

// operand returns x, in its own memory, as the input of a matrix and of those
// that read the same features.
func (w *worker) operand(t *tile, matrix *kernel.Weights, x []kernel.Vec) kernel.Operand {
	if w.observe != nil {
		w.observe(t, matrix, x)
	}
	return w.Prepare(x, matrix, t.precision)
}

// project computes a tile's queries for a layer, and writes its keys and
// values into memory, a token to a row, from the row start on.
func (w *worker) project(t *tile, l *layer, memory []float32, start int) {
	c := w.c
	w.RMSNorm(w.normed, t.state, l.attentionNorm, c.Epsilon)
	x := w.operand(t, &l.query, w.normed)
	keys, values := w.keysValues[:c.keyWidth()], w.keysValues[c.keyWidth():]
	biased := l.bias != nil
	if biased {
		broadcast(t.queries, l.bias)
		broadcast(w.keysValues, l.bias[len(t.queries):])
	}
	w.Project(t.queries, &l.query, 0, &x, biased)
	w.Project(keys, &l.key, 0, &x, biased)
	w.Project(values, &l.value, 0, &x, biased)
	for _, heads := range [][]kernel.Vec{t.queries, keys} {
		for head := range slices.Chunk(heads, c.HeadSize) {
			w.Rotate(head, t.cos, t.sin)
		}
	}

	// The keys carry attention's scaling, since they are copied anyway.
	t.scatter(memory, start, c.memoryStride(), keys, float32(1/math.Sqrt(float64(c.HeadSize))))
	t.scatter(memory[len(keys):], start, c.memoryStride(), values, 1)
}

func broadcast(dst []kernel.Vec, values []float32) {
	for i := range dst {
		for lane := range lanes {
			dst[i][lane] = values[i]
		}
	}
}

// attend adds a layer's attention to a tile's state. A masked key weighs
// exactly zero and the rest come in order of position, so a token's result is
// the same, bit for bit, in whatever tree it is computed.
func (w *worker) attend(t *tile, l *layer, carried, memory []float32) {
	c, stride, keys := w.c, w.c.memoryStride(), t.carried
	w.blocks = w.blocks[:0]
	if t.carried > 0 {
		w.blocks = append(w.blocks, keyBlock{carried, t.carried})
	}
	for _, s := range t.spans {
		w.blocks = append(w.blocks, keyBlock{memory[s.first*stride:], s.length})
		keys += s.length
	}
	if len(w.scores) < keys+kernel.Block {
		w.scores = kernel.NewVecs(2 * keys)
	}

	for head := range c.Heads {
		offset := head / (c.Heads / c.KVHeads) * c.HeadSize
		query, mixed := t.queries[head*c.HeadSize:][:c.HeadSize], w.mixed[head*c.HeadSize:][:c.HeadSize]
		at := 0
		for _, b := range w.blocks {
			// The keys past the block's end may be anything, even half written. Their
			// scores are overwritten or never read.
			w.Product(w.scores[at:at+w.Padded(b.length)], b.memory[offset:], stride, 1, query, false)
			at += b.length
		}
		w.Add(w.scores[keys-len(t.mask):], t.mask)
		w.Exponentiate(w.scores[:keys], &w.peak, &w.sum)
		at = 0
		for _, b := range w.blocks {
			w.Product(mixed, b.memory[c.keyWidth()+offset:], 1, stride, w.scores[at:at+b.length], at > 0)
			at += b.length
		}
		for lane, sum := range w.sum {
			w.sum[lane] = 1 / sum
		}
		w.Scale(mixed, mixed, &w.sum, w.ones)
	}
	x := w.operand(t, &l.out, w.mixed)
	w.Project(t.state, &l.out, 0, &x, true)
}

// feedForward adds a layer's MLP to a tile's state.
func (w *worker) feedForward(t *tile, l *layer) {
	w.RMSNorm(w.normed, t.state, l.mlpNorm, w.c.Epsilon)
	x := w.operand(t, &l.gate, w.normed)
	for row := 0; row < len(w.inner); row += gateRows {
		gates := w.inner[row:min(row+gateRows, len(w.inner))]
		w.Project(gates, &l.gate, row, &x, false)
		w.Project(w.ups[:len(gates)], &l.up, row, &x, false)
		w.SwiGLU(gates, w.ups)
	}
	x = w.operand(t, &l.down, w.inner)
	w.Project(t.state, &l.down, 0, &x, true)
}
