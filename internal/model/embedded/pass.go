package embedded

import (
	"context"
	"runtime"
	"slices"

	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/turns"
)

const (
	// tilesPerWorker sizes a pass, which is the unit of fairness: about 50 ms
	// for the default model.
	tilesPerWorker = 6
	// tilesInCompany takes its place where another tenant may come and have to wait.
	tilesInCompany = 2
	// spareDepth is how many tokens' keys the other tenants' trees may carry between
	// passes, while one tenant's carry as many as the model's context holds.
	spareDepth = 2048
)

// machine runs trees through the model, on every core, one pass at a time.
type machine struct {
	c *config
	w *weights
	// precision is that of Logprobs.
	precision kernel.Precision
	// A tree renews its turn for each pass, and holds its depth in deep throughout.
	turn, deep *turns.Queue

	// The rest belongs to whoever has the turn.
	workers crew
	tiles   []*tile
	// memory holds the pass's keys and values: the layers take turns at it, as
	// each stage under way reads one layer's and writes the next one's.
	memory [stagesUnderWay + 1]*memory
	// asks holds the rows of a pass that go through the vocabulary.
	asks  []*asking
	slabs []slabSum
}

func newMachine(c *config, w *weights, set *kernel.Set) *machine {
	deepShare := func(turns.Party) int { return c.Context }
	m := &machine{c: c, w: w, precision: kernel.Half, turn: turns.New(1, nil), deep: turns.New(c.Context+spareDepth, deepShare)}
	for range runtime.GOMAXPROCS(0) {
		m.workers = append(m.workers, newWorker(c, set))
	}
	for range tilesPerWorker * len(m.workers) {
		m.tiles = append(m.tiles, newTile(c))
	}
	// The head's precisions part at another position, which can leave one more tile part empty.
	for range len(m.tiles) + 1 {
		m.asks = append(m.asks, newAsking(c))
	}
	for i := range m.memory {
		m.memory[i] = newMemory(c, len(m.tiles)*lanes)
	}
	return m
}

// observer sees the input of a matrix. It is called from several goroutines.
type observer func(t *tile, matrix *kernel.Weights, x []kernel.Vec)

// job says how a tree goes through the model.
type job struct {
	// layers is how many of the model's to compute. After the last, states are normalized.
	layers int
	// precision is that of the products. Byte starts after the opening.
	precision kernel.Precision
	// observe may be nil.
	observe observer
	// read gets each pass once it is computed.
	read func(p *pass) error
}

// run takes a tree through the model.
func (m *machine) run(ctx context.Context, t *tree, j *job) error {
	// Openings may leave one tile part empty, so only fewer rows surely fit one pass.
	// Background work always runs as a long tree does, in short passes.
	isLong := len(t.rows) > (len(m.tiles)-1)*lanes || turns.PartyOf(ctx).Background
	if isLong {
		place, err := m.deep.Take(ctx, t.depth)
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
	carried := make([]*memory, j.layers)
	for start := 0; start < len(t.rows); {
		if start > 0 {
			if err := turn.Renew(ctx); err != nil {
				return err
			}
		}
		tiles := len(m.tiles)
		if isLong && turn.HasCompany() {
			tiles = tilesInCompany * len(m.workers)
		}
		p := m.plan(t, start, tiles, j.precision)
		if err := m.compute(ctx, j, p, carried); err != nil {
			return err
		}
		if err := j.read(p); err != nil {
			return err
		}
		start = p.end
	}
	return nil
}

// pass is the rows from start up to end, which go through the layers together.
type pass struct {
	*tree
	start, end int
	// tiles puts every row after its ancestors.
	tiles []*tile
}

// plan deals rows from start on to at most a number of tiles. A tile has one
// precision, so the opening of a prompt does not share one with the rest.
func (m *machine) plan(t *tree, start, tiles int, precision kernel.Precision) *pass {
	var first opening
	if precision == kernel.Byte {
		first = openingFor(m.workers[0].Set)
	}
	early, rest := t.split(start, tiles, first.length)
	p := &pass{tree: t, start: start, end: start + len(early) + len(rest)}
	deal := func(group []int, precision kernel.Precision) {
		for own := range slices.Chunk(group, lanes) {
			next := m.tiles[len(p.tiles)]
			next.rows, next.precision = own, precision
			p.tiles = append(p.tiles, next)
		}
	}
	deal(early, first.precision)
	deal(rest, precision)
	return p
}

// split sorts consecutive rows from start on into those above a depth and the rest, each
// for tiles of their own. If the tiles cannot hold all the rows, it fills two thirds of
// them or more, and stops where the fewest lanes are left empty.
func (t *tree) split(start, tiles, depth int) (early, rest []int) {
	tilesFor := func(rows []int) int { return (len(rows) + lanes - 1) / lanes }
	var bestEarly, bestRest []int
	leastEmpty := lanes
	for r := start; r < len(t.rows); r++ {
		group := &rest
		if int(t.rows[r].depth) < depth {
			group = &early
		}
		if len(*group)%lanes == 0 {
			used := tilesFor(early) + tilesFor(rest)
			empty := used*lanes - len(early) - len(rest)
			if 3*used >= 2*tiles && empty <= leastEmpty {
				bestEarly, bestRest, leastEmpty = early, rest, empty
			}
			if used == tiles {
				return bestEarly, bestRest
			}
		}
		*group = append(*group, r)
	}
	return early, rest
}

// compute takes a pass through the job's layers. For each layer, carried has the
// keys and values of the first row's ancestors, and is left with the next pass's.
func (m *machine) compute(ctx context.Context, j *job, p *pass, carried []*memory) error {
	var kept int
	var added []span
	if p.end < len(p.rows) {
		kept, added = p.ancestry([]int{int(p.rows[p.end].parent)})
	}
	memoryOf := func(layer int) *memory { return m.memory[layer%len(m.memory)] }

	// Only attention needs other tiles, so a stage ends with a layer's keys.
	task := func(w *worker, stage, i int) {
		t, last := p.tiles[i], stage-1
		w.job = j
		if stage == 0 {
			t.fill(m.c, &m.w.embedding, p)
		} else {
			w.attend(t, &m.w.layers[last], carried[last], memoryOf(last))
			w.feedForward(t, &m.w.layers[last])
		}
		if stage < j.layers {
			w.project(t, &m.w.layers[stage], memoryOf(stage), p.start)
		}
		if stage == m.c.Layers {
			w.RMSNorm(t.state, t.state, m.w.norm, m.c.Epsilon)
			w.observe(t, &m.w.head, t.state)
		}
	}
	return m.workers.pipeline(ctx, j.layers+1, len(p.tiles), task, func(stage int) {
		last := stage - 1
		if last < 0 || len(added) == 0 {
			return
		}
		if carried[last] == nil {
			carried[last] = newMemory(m.c, p.depth)
		}
		carried[last].carry(kept, memoryOf(last), added)
	})
}
