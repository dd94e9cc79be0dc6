package model

import (
	"context"

	"exemplar/internal/model/turns"
)

// Background returns the source for work that nobody is waiting on. It leaves
// the cache alone and gives way to every View.
func (c *Cache) Background() Source { return background{c.src} }

type background struct{ Source }

func inBackground(ctx context.Context) context.Context {
	return turns.For(ctx, turns.Party{Background: true})
}

func (b background) Tokenize(ctx context.Context, texts []string) ([][]Token, error) {
	return b.Source.Tokenize(inBackground(ctx), texts)
}

func (b background) Logprobs(ctx context.Context, seqs []Sequence) ([][]float32, error) {
	return b.Source.Logprobs(inBackground(ctx), seqs)
}

func (b background) Embed(ctx context.Context, seqs [][]Token) ([][]float32, error) {
	return b.Source.Embed(inBackground(ctx), seqs)
}
