package embedded

import (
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

	normed, keysValues, mixed, inner, ups, logits []kernel.Vec
	peak, sum                                     kernel.Vec
	attention
	// job is the one in hand.
	job *job
}

func newWorker(c *config, set *kernel.Set) *worker {
	return &worker{
		Multiplier: kernel.NewMultiplier(set), c: c,
		normed: kernel.NewVecs(c.Hidden), keysValues: kernel.NewVecs(2 * c.keyWidth()),
		mixed: kernel.NewVecs(c.queryWidth()), inner: kernel.NewVecs(c.Inner),
		ups: kernel.NewVecs(gateRows), logits: kernel.NewVecs(slabRows),
		attention: attention{ones: slices.Repeat([]float32{1}, c.HeadSize)},
	}
}

// operand returns x, in its own memory, as the input of a matrix and of those
// that read the same features.
func (w *worker) operand(t *tile, matrix *kernel.Weights, x []kernel.Vec) kernel.Operand {
	w.observe(t, matrix, x)
	return w.Prepare(x, matrix, t.precision)
}

func (w *worker) observe(t *tile, matrix *kernel.Weights, x []kernel.Vec) {
	if w.job.observe != nil {
		w.job.observe(t, matrix, x)
	}
}

// project computes a tile's queries for a layer, and writes its keys and
// values into memory, whose first token is the row start.
func (w *worker) project(t *tile, l *layer, memory *memory, start int) {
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

	if w.usesWords() {
		w.toWords(l, keys, values)
	}
	memory.store(w.keysValues, t.rows, start)
}

func broadcast(dst []kernel.Vec, values []float32) {
	for i := range dst {
		dst[i] = kernel.Filled(values[i])
	}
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
