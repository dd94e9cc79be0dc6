package embedded

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/turns"
)

const (
	// tilesPerWorker sizes a pass, which is the unit of fairness: about a tenth
	// of a second for the default model.
	tilesPerWorker = 6
	// A tree deeper than deepTree carries tens of megabytes of keys between
	// passes, so only deepTrees of them run at once, and one fewer for a tenant.
	deepTree, deepTrees = 512, 3
)

// machine runs trees through the model, on every core, one pass at a time.
type machine struct {
	c *config
	w *weights
	// A tree renews its turn for each pass, and holds a place in deep throughout.
	turn, deep *turns.Queue

	// The rest belongs to whoever has the turn.
	workers []*worker
	tiles   []*tile
	// memory holds the pass's keys and values: one layer's are read while the
	// next one's are written.
	memory [2][]float32
	slabs  []slabSum
}

func newMachine(c *config, w *weights, set *kernel.Set) *machine {
	deepShare := func(turns.Party) int { return deepTrees - 1 }
	m := &machine{c: c, w: w, turn: turns.New(1, nil), deep: turns.New(deepTrees, deepShare)}
	for range runtime.GOMAXPROCS(0) {
		m.workers = append(m.workers, newWorker(c, set))
	}
	for i := range tilesPerWorker * len(m.workers) {
		m.tiles = append(m.tiles, newTile(c, i))
	}
	for i := range m.memory {
		m.memory[i] = make([]float32, (len(m.tiles)*lanes+kernel.Block)*c.memoryStride())
	}
	return m
}

// run takes a tree through its first layers, and hands each pass's tiles to
// read, with the number of the pass's first row.
func (m *machine) run(ctx context.Context, t *tree, layers int, read func(tiles []*tile, start int) error) error {
	if t.depth > deepTree {
		place, err := m.deep.Take(ctx, 1)
		if err != nil {
			return err
		}
		defer place.Release()
	}
	turn, err := m.turn.Take(ctx, 1)
	if err != nil {
		return err
	}
	defer turn.Release()
	carried := make([][]float32, layers)
	for start := 0; start < len(t.rows); start += len(m.tiles) * lanes {
		if start > 0 {
			if err := turn.Renew(ctx); err != nil {
				return err
			}
		}
		if err := m.pass(ctx, t.rows, start, carried, read); err != nil {
			return err
		}
	}
	return nil
}

// pass computes the rows from start on that the tiles can hold. For each layer,
// carried has the keys and values of the first row's ancestors, and is left
// with those of the next pass's.
func (m *machine) pass(ctx context.Context, rows []row, start int, carried [][]float32, read func([]*tile, int) error) error {
	tiles := m.tiles[:min(len(m.tiles), (len(rows)-start+lanes-1)/lanes)]
	var kept int
	var added []span
	if next := start + len(tiles)*lanes; next < len(rows) {
		kept, added = ancestry(rows, start, next)
	}

	// Only attention needs other tiles, so the cores meet once a layer.
	err := m.each(ctx, len(tiles), func(w *worker, i int) {
		tiles[i].fill(m.c, m.w.embedding, rows, start)
		w.project(tiles[i], &m.w.layers[0], m.memory[0])
	})
	for l := 0; l < len(carried) && err == nil; l++ {
		err = m.each(ctx, len(tiles), func(w *worker, i int) {
			w.attend(tiles[i], &m.w.layers[l], carried[l], m.memory[l%2])
			w.feedForward(tiles[i], &m.w.layers[l])
			if l+1 < len(carried) {
				w.project(tiles[i], &m.w.layers[l+1], m.memory[(l+1)%2])
			}
		})
		carried[l] = m.carry(carried[l], kept, added, m.memory[l%2])
	}
	if err != nil {
		return err
	}
	return read(tiles, start)
}

// carry returns the first kept tokens of path, then the added ones of memory,
// and then a block of slack for products that run past the end.
func (m *machine) carry(path []float32, kept int, added []span, memory []float32) []float32 {
	if kept == 0 && len(added) == 0 {
		return nil
	}
	stride := m.c.memoryStride()
	path = path[:kept*stride]
	for _, s := range added {
		path = append(path, memory[s.first*stride:][:s.length*stride]...)
	}
	slack := kernel.Block * stride
	return slices.Grow(path, slack)[:len(path)+slack]
}

// each spreads n tasks over the workers, and starts none once ctx has ended.
func (m *machine) each(ctx context.Context, n int, task func(w *worker, i int)) error {
	var next atomic.Int64
	work := func(w *worker) {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			task(w, i)
		}
	}
	var wg sync.WaitGroup
	for _, w := range m.workers[1:max(min(n, len(m.workers)), 1)] {
		wg.Go(func() { work(w) })
	}
	work(m.workers[0])
	wg.Wait()
	return ctx.Err()
}
