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
	// width is zero where there are no embeddings, and lack then says why.
	width int
	lack  error

	context int
	sketch  []float32
	// name is the model.Info.Embedding.
	name string
}

func (s *Source) embedsApart() bool { return s.embedder.Root() != s.scorer.Root() }

// EmbeddingFault says why a server that should give embeddings does not now, or
// is nil. Few requests need them, so that never makes the source unready.
func (s *Source) EmbeddingFault() error {
	e := s.embedding.Load()
	if e == nil || e.width == 0 && !s.embedsApart() {
		return nil
	}
	return s.embedder.health.refusal()
}

// watchEmbeddings probes for embeddings until ctx ends. An outage leaves their
// name as it was.
func (s *Source) watchEmbeddings(ctx context.Context) {
	for pause := time.Duration(0); pause == 0 || s.embedder.pause(ctx, pause); {
		pause = probeEvery
		found, ok := examine(ctx, s, s.embedder, s.probeEmbedding, func(cause error) {
			if old := s.embedding.Load(); old == nil || old.width == 0 {
				s.embedding.Store(&embedding{lack: cause})
			}
			if s.embedder.health.set(cause) && s.EmbeddingFault() != nil {
				s.opts.Logger.Warn("the embedding server is not ready", "reason", cause.Error())
			}
			if unsupported(cause) && s.EmbeddingFault() == nil {
				pause = lackingProbeEvery
			}
			s.announce()
		})
		if ok {
			s.embedder.health.set(nil)
			s.embedding.Store(found)
			s.announce()
		}
	}
}

func (s *Source) probeEmbedding(ctx context.Context) (*embedding, error) {
	ses := s.session.Load()
	e := &embedding{listing: ses.listing, context: ses.context}
	if s.embedsApart() {
		// It is sent the scorer's token ids, so it must hold the same model.
		var err error
		if e.listing, err = s.embedder.list(ctx, ses.ID); err != nil {
			return nil, err
		}
		e.context = cmp.Or(e.statedContext(), ses.context+1) - 1
	}
	var last []float32
	if old := s.embedding.Load(); old != nil && old.ID == e.ID {
		last = old.sketch
	}

	name := fmt.Sprintf("%s on %s, last layer", e.ID, e.kind())
	sketch, err := s.recognize(name, last, model.SketchTolerance, func() ([]float32, error) {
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
	e.sketch, e.name = sketch, model.EmbeddingName(name, sketch)
	return e, err
}

// Embed implements model.Source. A server gives the last layer's state at the
// last token.
func (s *Source) Embed(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
	if _, err := s.proved(ctx); err != nil {
		return nil, err
	}
	e := s.embedding.Load()
	if e.width == 0 {
		return nil, fmt.Errorf("%w: there are no embeddings (%w); start llama-server with --embeddings --pooling last, "+
			"or set --embedding-url to a vLLM started with --runner pooling --convert embed", model.ErrUpstream, e.lack)
	}
	return guard(ctx, s.embedder.health, seqs, func(ctx context.Context, seqs [][]model.Token) ([][]float32, error) {
		out := make([][]float32, len(seqs))
		tokens := lengths(seqs, func(seq []model.Token) int { return len(seq) })
		err := s.embedder.gate.run(ctx, tokens, maxBatch, func(ctx context.Context, batch span) error {
			vectors, err := s.embedder.embed(ctx, e, seqs[batch.from:batch.to])
			copy(out[batch.from:], vectors)
			return err
		})
		return out, err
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
