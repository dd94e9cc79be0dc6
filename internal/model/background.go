package model

import (
	"context"
	"slices"
	"time"
)

const (
	// backgroundBatch bounds how long a request can wait behind background work.
	backgroundBatch = 16
	// backgroundPatience keeps steady traffic from stopping that work for good.
	backgroundPatience = 2 * time.Second
)

// Background returns the source for work that nobody is waiting on. It leaves
// the cache alone and gives way to every View.
func (c *Cache) Background() Source { return background{c.src, c} }

type background struct {
	Source
	cache *Cache
}

func (b background) Logprobs(ctx context.Context, seqs []Sequence) ([][]float32, error) {
	return inLulls(ctx, b.cache, seqs, b.Source.Logprobs)
}

func (b background) Embed(ctx context.Context, seqs [][]Token) ([][]float32, error) {
	return inLulls(ctx, b.cache, seqs, b.Source.Embed)
}

// inLulls calls fn on small batches, each once no view is waiting for the model.
func inLulls[T any](ctx context.Context, c *Cache, seqs []T, fn func(context.Context, []T) ([][]float32, error)) ([][]float32, error) {
	var out [][]float32
	for batch := range slices.Chunk(seqs, backgroundBatch) {
		for start := time.Now(); c.foreground.Load() > 0 && time.Since(start) < backgroundPatience; {
			select {
			case <-time.After(10 * time.Millisecond):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		values, err := fn(ctx, batch)
		if err != nil {
			return nil, err
		}
		out = append(out, values...)
	}
	return out, nil
}
