package model

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"exemplar/internal/model/turns"
)

// Cache keeps the logprobs and embeddings of a source, up to a size in bytes.
type Cache struct {
	src    Source
	values *otter.Cache[key, []float32]

	mu      sync.Mutex
	flights map[key]*flight
	// weights is the Info.ID of the last check.
	weights string

	shedder              shedder
	scored, hits, misses prometheus.Counter
}

// key is a digest of the tenant, the model and the sequence.
type key [sha256.Size]byte

// flight is one call to the source. Its keys are cached, or it has failed, by
// the time that done is closed.
type flight struct {
	done   chan struct{}
	values map[key][]float32
}

// NewCache puts a cache in front of src. The registerer may be nil.
func NewCache(src Source, maxBytes int64, reg prometheus.Registerer) *Cache {
	const overhead = 160 // bytes of key and bookkeeping for each entry
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(reg).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return &Cache{
		src: src,
		values: otter.Must(&otter.Options[key, []float32]{
			MaximumWeight: uint64(max(maxBytes, 1)),
			Weigher:       func(_ key, v []float32) uint32 { return uint32(overhead + 4*len(v)) },
		}),
		flights: map[key]*flight{},
		shedder: shedder{tenants: map[string]*urgentCalls{}},
		scored:  counter("exemplar_tokens_scored_total", "Tokens in the sequences given to the model."),
		hits:    counter("exemplar_cache_hits_total", "Sequences answered from the cache or from work in flight."),
		misses:  counter("exemplar_cache_misses_total", "Sequences given to the model."),
	}
}

// View returns the source as one request of one tenant sees it. Tenants share
// no entries, so none can tell from a hit what another has sent.
func (c *Cache) View(tenant string) *View {
	return &View{Source: c.src, cache: c, tenant: tenant}
}

// View is a Source that answers from the cache where it can. It confirms the
// model once, so it should not outlive its request. The slices that it returns
// are shared, and must not be changed.
type View struct {
	Source
	cache  *Cache
	tenant string

	mu      sync.Mutex
	checked *Info

	scoredTokens, cached atomic.Int64
}

// Usage returns the tokens that the view gave to the model, and the number of
// sequences that it did not have to.
func (v *View) Usage() (scoredTokens, cached int) {
	return int(v.scoredTokens.Load()), int(v.cached.Load())
}

// Check asks the source until it has once succeeded.
func (v *View) Check(ctx context.Context) (Info, error) {
	turns.BeforeWaiting(ctx) // all of the model's work starts here
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.checked == nil {
		info, err := v.Source.Check(ctx)
		if err != nil {
			return info, err
		}
		v.checked = &info
		v.cache.follow(info.ID)
	}
	return *v.checked, nil
}

// follow empties the cache when the weights change. What was computed just
// before the change was noticed lies under the old id, which may come back.
func (c *Cache) follow(weights string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.weights != weights {
		c.weights = weights
		c.values.InvalidateAll()
	}
}

func (v *View) forTenant(ctx context.Context) context.Context {
	return turns.For(ctx, turns.Party{Tenant: v.tenant})
}

// Tokenize implements Source.
func (v *View) Tokenize(ctx context.Context, texts []string) ([][]Token, error) {
	return v.Source.Tokenize(v.forTenant(ctx), texts)
}

// Logprobs implements Source.
func (v *View) Logprobs(ctx context.Context, seqs []Sequence) ([][]float32, error) {
	return v.get(ctx, seqs, v.Source.Logprobs)
}

// Embed implements Source.
func (v *View) Embed(ctx context.Context, seqs [][]Token) ([][]float32, error) {
	// A From of zero keeps these keys apart from those of logprobs.
	wrapped := make([]Sequence, len(seqs))
	for i, tokens := range seqs {
		wrapped[i].Tokens = tokens
	}
	return v.get(ctx, wrapped, func(ctx context.Context, missing []Sequence) ([][]float32, error) {
		tokens := make([][]Token, len(missing))
		for i, seq := range missing {
			tokens[i] = seq.Tokens
		}
		return v.Source.Embed(ctx, tokens)
	})
}

type compute func(context.Context, []Sequence) ([][]float32, error)

// get computes what nobody has or is computing, and waits for the rest. What
// another caller fails to deliver, or abandons, it takes up in the next round.
func (v *View) get(ctx context.Context, seqs []Sequence, fn compute) ([][]float32, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	info, err := v.Check(ctx)
	if err != nil {
		return nil, err
	}
	keys := v.keys(info, seqs)
	out := make([][]float32, len(seqs))
	todo := make([]int, len(seqs))
	for i := range todo {
		todo[i] = i
	}
	computed := 0
	for len(todo) > 0 {
		own, waits := v.cache.claim(keys, todo, out)
		if len(own) > 0 {
			if err := v.fly(ctx, info, waits[own[0]], own, keys, seqs, fn); err != nil {
				return nil, err
			}
			computed += len(own)
		}
		todo = todo[:0]
		for i, f := range waits {
			select {
			case <-f.done:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			var ok bool
			if out[i], ok = f.values[keys[i]]; !ok {
				todo = append(todo, i)
			}
		}
	}
	v.cached.Add(int64(len(seqs) - computed))
	v.cache.hits.Add(float64(len(seqs) - computed))
	return out, nil
}

func (v *View) keys(info Info, seqs []Sequence) []key {
	var scope []byte
	for _, part := range []string{v.tenant, info.ID, info.Embedding} {
		scope = append(binary.AppendUvarint(scope, uint64(len(part))), part...)
	}
	keys := make([]key, len(seqs))
	buf := scope
	for i, seq := range seqs {
		buf = binary.AppendUvarint(buf[:len(scope)], uint64(seq.From))
		for position, token := range seq.Tokens {
			if seq.Skips(position) {
				token = ^token
			}
			buf = binary.LittleEndian.AppendUint32(buf, uint32(token))
		}
		keys[i] = sha256.Sum256(buf)
	}
	return keys
}

// claim fills out from the cache, and returns the flight of every other index
// of todo. Those in own share a new flight, which the caller must fly.
func (c *Cache) claim(keys []key, todo []int, out [][]float32) (own []int, waits map[int]*flight) {
	mine := &flight{done: make(chan struct{})}
	waits = map[int]*flight{}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range todo {
		var ok bool
		if out[i], ok = c.values.GetIfPresent(keys[i]); ok {
			continue
		}
		if c.flights[keys[i]] == nil {
			c.flights[keys[i]] = mine
			own = append(own, i)
		}
		waits[i] = c.flights[keys[i]]
	}
	return own, waits
}

func (v *View) fly(ctx context.Context, info Info, f *flight, own []int, keys []key, seqs []Sequence, fn compute) error {
	c := v.cache
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, i := range own {
			delete(c.flights, keys[i])
		}
		close(f.done)
	}()

	batch, tokens := make([]Sequence, len(own)), 0
	for j, i := range own {
		batch[j] = seqs[i]
		tokens += len(seqs[i].Tokens)
	}
	var values [][]float32
	err := c.shedder.run(ctx, v.tenant, func() (err error) {
		values, err = fn(v.forTenant(ctx), batch)
		return err
	})
	if err != nil {
		return err
	}
	if v.Info().ID != info.ID {
		return errSwapped
	}
	f.values = make(map[key][]float32, len(own))
	for j, i := range own {
		f.values[keys[i]] = values[j]
		c.values.Set(keys[i], values[j])
	}
	v.scoredTokens.Add(int64(tokens))
	c.scored.Add(float64(tokens))
	c.misses.Add(float64(len(own)))
	return nil
}
