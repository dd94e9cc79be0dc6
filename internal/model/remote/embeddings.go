package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/model/openai"
)

// lackingProbeEvery is how often a scorer that has no embeddings is asked again.
const lackingProbeEvery = time.Minute

// embedding is what is known of the server that embeds.
type embedding struct {
	listing
	width, context int
	sketch         []float32
	// name is the model.Info.Embedding.
	name string
}

func (s *Source) embedsApart() bool { return s.embedder.gate != s.scorer.gate }

// EmbeddingFault says why a server that should give embeddings does not now, or
// is nil. Few requests need them, so that never makes the source unready.
func (s *Source) EmbeddingFault() error {
	if s.embedder.found() == nil && !s.embedsApart() {
		return nil
	}
	return s.embedder.down()
}

func (s *Source) reactToEmbedder(before, now *verdict[embedding]) time.Duration {
	fault := s.EmbeddingFault()
	if fault != nil && now.cause.Error() != fmt.Sprint(before.cause) {
		s.opts.Logger.Warn("the embedding server is not ready", "reason", now.cause.Error())
	}
	if fault == nil && unsupported(now.cause) {
		return lackingProbeEvery
	}
	return probeEvery
}

func (s *Source) probeEmbedder(ctx context.Context, last *embedding) (_ *embedding, err error) {
	ses := s.scorer.found()
	e := &embedding{listing: ses.listing, context: ses.context}
	if s.embedsApart() {
		// It is sent the scorer's token ids, so it must hold the same model.
		if e.listing, err = s.embedder.list(ctx, ses.ID); err != nil {
			return nil, err
		}
		e.context = cmp.Or(e.statedContext(), ses.context+1) - 1
	}
	if last != nil && last.ID == e.ID {
		e.sketch = last.sketch
	}

	name := fmt.Sprintf("%s on %s, last layer", e.ID, e.kind())
	e.sketch, err = s.recognize(name, e.sketch, model.SketchTolerance, func() ([]float32, error) {
		start := time.Now()
		vectors, err := s.embedder.embed(ctx, e, [][]model.Token{ses.probeTokens})
		if err != nil {
			return nil, err
		}
		if s.embedsApart() {
			s.embedder.gate.timeProbe(len(ses.probeTokens), time.Since(start))
		}
		e.width = len(vectors[0])
		return model.Sketch(vectors[0]), nil
	})
	e.name = model.EmbeddingName(name, e.sketch)
	return e, err
}

// Embed implements model.Source. A server gives the last layer's state at the
// last token.
func (s *Source) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	if _, err := s.proved(ctx); err != nil {
		return nil, err
	}
	v := s.embedder.latest.Load()
	if v.found == nil {
		return nil, fmt.Errorf("%w: there are no embeddings (%w); start llama-server with --embeddings --pooling last, "+
			"or set --embedding-url to a vLLM started with --runner pooling --convert embed", model.ErrUpstream, v.cause)
	}
	return guard(ctx, s.embedder, opEmbed, seqs, func(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
		tokens := func(seq []model.Token) int { return len(seq) }
		g := s.embedder.gate
		return inTurns(ctx, g, seqs, tokens, maxBatch, func(ctx context.Context, batch [][]model.Token, weight int) ([][]float32, error) {
			return timed(g, weight, func() ([][]float32, error) { return s.embedder.embed(ctx, v.found, batch) })
		})
	})
}

func (s *server) embed(ctx context.Context, e *embedding, seqs [][]model.Token) ([][]float32, error) {
	type item struct {
		Index     int
		Embedding []float32
	}
	request := map[string]any{"model": e.ID, "input": seqs}
	// Both servers scale a vector to unit length unless told not to.
	switch e.kind() {
	case vLLM:
		request["use_activation"] = false
	case llamaCpp:
		request["embd_normalize"] = -1
	}
	var reply struct{ Data []item }
	if err := s.Post(ctx, openai.EmbeddingsPath, request, &reply); err != nil {
		return nil, err
	}
	items, err := byIndex(s, "embeddings", reply.Data, len(seqs), func(d item) int { return d.Index })
	if err != nil {
		return nil, err
	}

	vectors, width := make([][]float32, len(seqs)), cmp.Or(e.width, len(items[0].Embedding))
	for i, d := range items {
		if len(d.Embedding) != width {
			return nil, s.nonsense("it returned embeddings of mixed width, %d and %d", width, len(d.Embedding))
		}
		// llama.cpp writes NaN as null, which is read as zero.
		if !slices.ContainsFunc(d.Embedding, func(v float32) bool { return v != 0 }) {
			return nil, s.nonsense("it returned an embedding that is empty, null or all zeros")
		}
		vectors[i] = d.Embedding
		s.metrics.tokens.WithLabelValues(opEmbed).Add(float64(len(seqs[i])))
	}
	return vectors, nil
}
