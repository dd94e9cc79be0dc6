package server

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/intake"
	"exemplar/internal/model/turns"
	"exemplar/internal/rank"
	"exemplar/internal/store"
)

// What the work after ranking is allowed, besides the store's measured time:
// waking up on a busy machine, and encoding the reply.
const (
	replyReserve        = 3 * time.Millisecond
	replyReservePerCase = 3 * time.Microsecond
	// reservePerMiB is for a large body, whose cases are packed and sent back
	// however few of them have been read.
	reservePerMiB = 12 * time.Millisecond
)

// Rank chooses examples, stores the run and replies.
func (s *Server) Rank(w http.ResponseWriter, r *http.Request) {
	reply, err := s.rank(r)
	s.reply(w, r, http.StatusOK, reply, err)
}

func (s *Server) rank(r *http.Request) (*api.RankResponse, error) {
	ctx, c := r.Context(), callOf(r)
	body, err := s.readBody(r)
	if err != nil {
		return nil, err
	}
	in, err := apijson.Decode(body, s.opts.Limits.MaxPool)
	if err != nil {
		return nil, err
	}
	req, err := s.read(r, in.RankRequest)
	if err != nil {
		return nil, err
	}
	if req.Ranker == "" {
		req.Ranker = s.opts.Split.pick()
	}
	if slices.Contains(rank.Rankers(), req.Ranker) {
		c.ranker = req.Ranker
	}
	if err := c.ticket.take(load{memoryBytes: rankingMemory(req.Request, len(body)+req.CaseBytes)}); err != nil {
		return nil, err
	}
	keep, due := in.Store == nil || *in.Store, req.Deadline
	run, earlier, err := s.identify(r, body, due)
	if earlier != nil || err != nil {
		return earlier, err
	}
	if err := s.checkRetryOf(r, in.RetryOf, due); err != nil {
		return nil, err
	}
	if !due.IsZero() {
		req.Deadline = due.Add(-s.reserve(len(req.Examples), keep, due.Sub(c.arrived)) - s.reserveForSize(c.ticket, len(body)))
	}
	s.metrics.poolSize.Observe(float64(len(req.Examples)))

	decoded := time.Now()
	if err := s.compute(r, len(body)); err != nil {
		return nil, err
	}
	res, err := s.choose(ctx, req.Request)
	if err != nil {
		return nil, err
	}
	ranked := time.Now()
	if err := turns.Yield(ctx); err != nil {
		return nil, err
	}
	reply := req.Reply(res, ranked.Sub(c.arrived))
	observe := func(stage string, d time.Duration) {
		s.metrics.stage.WithLabelValues(c.ranker, stage).Observe(d.Seconds())
	}

	if keep {
		reply.RunID = run.id
		if !req.IsAsSent() {
			if body, in.PoolStart, in.PoolEnd, err = req.Stored(); err != nil {
				return nil, err
			}
		}
		took, err := s.save(ctx, store.NewRun{
			Tenant: c.tenant, Description: req.Description, Response: reply, Due: due,
			Body: body, PoolStart: in.PoolStart, PoolEnd: in.PoolEnd, BodyHash: run.bodyHash,
			RetryOf: in.RetryOf, HasReport: in.Report != nil,
		})
		if errors.Is(err, store.ErrExists) { // a request with the same Idempotency-Key came first
			return s.replay(r, run)
		}
		if err != nil {
			return nil, err
		}
		reply.TimingsMs.Store = apijson.Millis(took)
		observe("store", took)
	}
	total := time.Since(c.arrived)
	reply.TimingsMs.Total = apijson.Millis(total)
	observe("decode", decoded.Sub(c.arrived))
	observe("rank", ranked.Sub(decoded))
	observe("model", res.ModelTime)
	observe("total", total)
	if res.Degraded != "" {
		s.metrics.degraded.WithLabelValues(res.Degraded).Inc()
	}
	return &reply, nil
}

// read reads a request's files and report, once there is memory for that.
func (s *Server) read(r *http.Request, in api.RankRequest) (*intake.Request, error) {
	c := callOf(r)
	reader := intake.NewReader(s.backend.Suites, s.opts.Limits.MaxPool)
	return whileParsing(r, in.Files, in.Report, func(ctx context.Context) (*intake.Request, error) {
		return reader.Read(ctx, intake.Input{RankRequest: in, Tenant: c.tenant, Arrived: c.arrived})
	})
}

// reserve is how long before the caller's deadline ranking must end. It takes a
// twentieth of the time allowed against jitter, and never more than half in all.
func (s *Server) reserve(cases int, keep bool, allowed time.Duration) time.Duration {
	reserve := replyReserve + time.Duration(cases)*replyReservePerCase + allowed/20
	if keep {
		reserve += 3 * time.Duration(s.storeCost.Load())
	}
	return min(reserve, allowed/2)
}

// reserveForSize is what a large body needs on top of that. The tenant's other
// bodies count too, since they need the same processors.
func (s *Server) reserveForSize(t *ticket, bodyBytes int) time.Duration {
	if bodyBytes <= largeBody {
		return 0
	}
	others := t.tenantsBodyBytes() - int64(bodyBytes)
	return time.Duration(int64(bodyBytes)+others/int64(s.opts.Processors.Count())) * reservePerMiB >> 20
}

func (s *Server) choose(ctx context.Context, req rank.Request) (*rank.Result, error) {
	ctx, span := s.opts.Tracer.Start(ctx, "rank")
	defer span.End()
	res, err := s.backend.Engine.Rank(ctx, req)
	if err == nil {
		span.SetAttributes(
			attribute.Int("exemplar.examples", len(req.Examples)),
			attribute.Int("exemplar.scored_tokens", res.ScoredTokens),
			attribute.Float64("exemplar.model_ms", apijson.Millis(res.ModelTime)),
			attribute.String("exemplar.degraded", res.Degraded))
	}
	return res, err
}

func (s *Server) save(ctx context.Context, run store.NewRun) (time.Duration, error) {
	ctx, span := s.opts.Tracer.Start(ctx, "store")
	defer span.End()
	start := time.Now()
	err := s.backend.Store.Save(ctx, run)
	took := time.Since(start)
	// An update lost to another request's costs the average nothing.
	average := s.storeCost.Load()
	s.storeCost.Store(average + (int64(took)-average)/8)
	return took, err
}
