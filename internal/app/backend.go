package app

import (
	"context"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"exemplar/internal/model"
	"exemplar/internal/model/tokenizer"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/registry"
	"exemplar/internal/server"
	"exemplar/internal/suite"
)

// lastCall bounds each piece of work that is left for the way out.
const lastCall = 5 * time.Second

// parsedCacheBytes keeps what was read from files, so that those sent again are not parsed again.
const parsedCacheBytes = 64 << 20

// backend starts the parts behind the HTTP server, and stops them in reverse.
type backend struct {
	opts       Options
	log        *slog.Logger
	reg        prometheus.Registerer
	progress   io.Writer
	state      *state
	memory     memoryBudget
	processors *turns.Processors
	// weightsInHeap is the part of the embedded model that is not mapped from files, in bytes.
	weightsInHeap atomic.Int64
	// shared means that there are several tenants.
	shared bool

	mu   sync.Mutex
	undo []func()
}

// start opens the model and the database side by side.
func (b *backend) start(ctx context.Context) (server.Backend, error) {
	var (
		parts      server.Backend
		cache      *model.Cache
		tokenizers *tokenizer.Catalog
	)
	group, starting := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		cache, err = b.startModel(starting)
		return err
	})
	group.Go(func() (err error) {
		parts.Store, err = b.startStore(starting)
		return err
	})
	group.Go(func() (err error) {
		tokenizers, err = tokenizer.OpenCatalog(starting, b.opts.Tokenizers, b.progress)
		return err
	})
	if err := group.Wait(); err != nil {
		return parts, err
	}
	var err error
	if parts.Networks, err = registry.New(parts.Store, cache.Background(), b.processors, b.log); err != nil {
		return parts, err
	}
	b.background(ctx, parts.Networks.Run)
	parts.Suites = suite.NewReader(parsedCacheBytes)
	parts.Engine = rank.New(cache, parts.Networks).WithTokenizers(tokenizers)
	return parts, nil
}

// addSpareThreads lets Go run more threads than there are processors, where there
// are several tenants. While all of its threads are busy, it takes up to 20 ms to
// notice a request or the database's answer; the kernel wakes a spare one at once.
func (b *backend) addSpareThreads() {
	const spare = 2
	if b.shared {
		runtime.GOMAXPROCS(b.processors.Count() + spare)
	}
}

// background runs work until its turn comes to stop, which is after the last
// request, however early ctx ends.
func (b *backend) background(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var wg sync.WaitGroup
	wg.Go(func() { work(ctx) })
	b.onStop(func() {
		cancel()
		wg.Wait()
	})
}

func (b *backend) onStop(undo func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.undo = append(b.undo, undo)
}

func (b *backend) stop() {
	for _, undo := range slices.Backward(b.undo) {
		undo()
	}
}
