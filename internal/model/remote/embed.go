package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	openai "github.com/sashabaranov/go-openai"

	"exemplar/internal/model"
)

// embedding is what is known of the server that embeds.
type embedding struct {
	listing
	// width is zero until the server has returned a vector.
	width int
	// stamp differs between runs of a separate embedding server.
	stamp string
	// problem says why width is zero, and passing that it was only an outage.
	problem string
	passing bool
}

// refreshEmbedding probes for embeddings. Few requests need them, so their
// absence never makes the source unready, and an outage changes nothing.
func (s *Source) refreshEmbedding(ctx context.Context, ses *session) {
	old := s.lastEmbedding()
	found, err := s.probeEmbedding(ctx, ses, old)
	if err != nil {
		if old.width > 0 && !unsupported(err) || ctx.Err() != nil {
			return
		}
		found = embedding{problem: reason(err), passing: !unsupported(err)}
		if s.embedder != s.scorer && found.problem != old.problem {
			s.log.Warn("the embedding server is not ready", "reason", found.problem)
		}
	}
	s.mu.Lock()
	s.embedding = found
	s.mu.Unlock()
}

func (s *Source) lastEmbedding() embedding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.embedding
}

func (s *Source) probeEmbedding(ctx context.Context, ses *session, old embedding) (embedding, error) {
	e := embedding{listing: ses.listing}
	if ses.inventsIDs() {
		return e, &failure{kind: kindRejected, reason: "the model's token ids are not known; set --tokenizer"}
	}
	if s.embedder != s.scorer {
		// It is sent the scorer's token ids, so it must hold the same model.
		var err error
		if e.listing, err = s.embedder.list(ctx, ses.ID); err != nil {
			if f, ok := errors.AsType[*failure](err); ok && f.kind == kindRejected && f.status == 0 {
				f.reason = fmt.Sprintf("the server at --embedding-url does not hold %s; serve the same model under the same name", ses.ID)
			}
			return e, err
		}
		proc, err := s.embedder.process(ctx, e.listing)
		if err != nil {
			return e, err
		}
		e.stamp = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, e.listing, proc)))
		if e.stamp == old.stamp {
			return old, nil
		}
	}
	vectors, err := s.embedder.embed(ctx, e, [][]model.Token{ses.probeTokens})
	if err != nil {
		return e, err
	}
	e.width = len(vectors[0])
	return e, nil
}

// Embed implements model.Source. A server gives the last layer's state at the
// last token.
func (s *Source) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	if _, err := s.latest(ctx); err != nil {
		return nil, err
	}
	e := s.lastEmbedding()
	if e.width == 0 {
		return nil, &failure{kind: kindRejected, reason: fmt.Sprintf(
			"there are no embeddings (%s); start llama-server with --embeddings --pooling last, or set --embedding-url to a vLLM started with --runner pooling --convert embed", e.problem)}
	}

	out := make([][]float32, len(seqs))
	gate := s.embedder.gate
	send := func() error {
		return gate.run(ctx, gate.batches(len(seqs), func(i int) int { return len(seqs[i]) }), func(ctx context.Context, b span) error {
			vectors, err := s.embedder.embed(ctx, e, seqs[b.from:b.to])
			copy(out[b.from:], vectors)
			return err
		})
	}
	// Failures of a second server must not shut off the first.
	guard := unguarded
	if s.embedder == s.scorer {
		guard = s.guard
	}
	if err := guard(send); err != nil {
		return nil, err
	}
	return out, nil
}

func (c *client) embed(ctx context.Context, e embedding, seqs [][]model.Token) ([][]float32, error) {
	r := &relay{client: c, path: embeddingsPath, extra: map[string]any{"input": seqs}}
	// Both servers scale a vector to unit length unless told not to.
	switch e.kind() {
	case vLLM:
		r.extra["use_activation"] = false
	case llamaCpp:
		r.extra["embd_normalize"] = -1
	}
	resp, err := r.api().CreateEmbeddings(ctx, openai.EmbeddingRequest{Model: openai.EmbeddingModel(e.ID)})
	if err != nil {
		return nil, r.explain(err)
	}
	data, err := byIndex(c, "embeddings", resp.Data, len(seqs), func(d openai.Embedding) int { return d.Index })
	if err != nil {
		return nil, err
	}

	vectors, width := make([][]float32, len(seqs)), cmp.Or(e.width, len(data[0].Embedding))
	for i, d := range data {
		if len(d.Embedding) != width {
			return nil, c.nonsense("it returned embeddings of mixed width, %d and %d", width, len(d.Embedding))
		}
		// llama.cpp writes NaN as null, which is read as zero.
		if !slices.ContainsFunc(d.Embedding, func(v float32) bool { return v != 0 }) {
			return nil, c.nonsense("it returned an embedding that is empty, null or all zeros")
		}
		vectors[i] = d.Embedding
		c.metrics.tokens.WithLabelValues(opEmbed).Add(float64(len(seqs[i])))
	}
	return vectors, nil
}
