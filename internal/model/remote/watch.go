package remote

import (
	"context"
	"time"

	"exemplar/internal/model/openai"
)

const (
	// probeEvery is the pause between probes of a server that works, and
	// retryEvery of one that does not. Suspicion cuts either to leastPause.
	probeEvery = 3 * time.Second
	retryEvery = time.Second
	leastPause = 250 * time.Millisecond
	// slack is how many times longer than expected a server may take.
	slack = 3
)

// watch connects once tokens are wanted. Once scores are, it probes the server
// until ctx ends.
func (s *Source) watch(ctx context.Context, tokensWanted, scoresWanted <-chan struct{}) {
	if !arrives(ctx, tokensWanted) {
		return
	}
	s.local = s.loadTokenizer(ctx)
	for !s.renew(ctx, s.connect) {
		if !s.scorer.pause(ctx, retryEvery) {
			return
		}
	}
	if !arrives(ctx, scoresWanted) {
		return
	}
	everProved := false
	for {
		pause := retryEvery
		if s.renew(ctx, s.verify) {
			pause = probeEvery
			if !everProved {
				everProved = true
				s.watchers.Go(func() { s.watchEmbeddings(ctx) })
			}
		}
		if !s.scorer.pause(ctx, pause) {
			return
		}
	}
}

func arrives(ctx context.Context, event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	case <-ctx.Done():
		return false
	}
}

// pause waits for the time of the next probe, and is false once ctx has ended.
func (s *server) pause(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(leastPause):
	case <-ctx.Done():
	}
	select {
	case <-time.After(pause - leastPause):
	case <-s.health.suspicion:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// renew examines the scorer, and makes the outcome known.
func (s *Source) renew(ctx context.Context, probe func(context.Context) (*session, error)) (ok bool) {
	defer s.announce()
	log := s.opts.Logger
	fail := func(cause error) {
		s.scorer.metrics.up.Set(0)
		if s.scorer.health.set(cause) {
			log.Warn("the model server is not ready", "reason", cause.Error())
		}
		s.announce()
	}
	ses, ok := examine(ctx, s, s.scorer, probe, fail)
	if !ok {
		return false
	}
	old := s.session.Swap(ses)
	recovered := s.scorer.health.set(nil)
	if ses.weightsID == "" {
		return true
	}
	s.scorer.metrics.up.Set(1)
	if recovered || ses.weightsID != old.weightsID {
		log.Info("the model server is ready", "kind", ses.kind(), "model", ses.ID, "weights", ses.weightsID, "context", ses.context)
	}
	if old.weightsID != "" && (recovered || ses.weightsID != old.weightsID) {
		s.embedder.health.suspect()
	}
	return true
}

// examine probes a server, and calls fail as soon as it is found down.
//
// A server that has finished nothing for too long is taken to hang. It may only
// be slow, so the probe goes on, and the calls in flight get time for their work.
// But a request that hung may stay so when the server recovers, so another probe
// starts beside it, and the first to end counts.
func examine[T any](ctx context.Context, s *Source, srv *server, probe func(context.Context) (T, error), fail func(error)) (result T, ok bool) {
	type outcome struct {
		result T
		err    error
	}
	ctx, cancel := context.WithCancel(withoutTurns(ctx))
	defer cancel()
	outcomes := make(chan outcome)
	var launched time.Time
	// At most the first probe and the latest are out, so as not to bury a slow server.
	dropLatest := func() {}
	launch := func() {
		dropLatest()
		ctx, drop := context.WithCancel(ctx)
		if !launched.IsZero() {
			dropLatest = drop
		}
		launched = time.Now()
		s.watchers.Go(func() {
			defer drop()
			result, err := probe(ctx)
			if ctx.Err() != nil {
				return
			}
			select {
			case outcomes <- outcome{result, err}:
			case <-ctx.Done():
			}
		})
	}

	start, retried := time.Now(), false
	probeTime, workTime := srv.gate.expected()
	patience := max(s.opts.Patience, slack*probeTime)
	launch()
	for {
		select {
		case <-ctx.Done():
			return result, false
		case <-time.After(leastPause):
			if min(time.Since(launched), srv.gate.idle()) > patience {
				srv.metrics.errors.WithLabelValues(string(openai.Timeout)).Inc()
				fail(openai.Errorf(openai.Timeout, "the server at %s has stopped answering; check its log and its load", srv.flag))
				launch()
			}
			if min(time.Since(start), srv.gate.idle()) > patience+slack*workTime && srv.health.refusal() != nil {
				srv.health.abandon()
			}
		case o := <-outcomes:
			switch {
			case o.err == nil:
				return o.result, true
			case ctx.Err() != nil, outage(o.err) && srv.gate.idle() < time.Since(start):
				// It has finished other work since the probe began, so it is only busy.
				return result, false
			case !retried && srv.health.refusal() == nil && outage(o.err):
				retried = true
				launch()
			default:
				fail(o.err)
				srv.health.abandon()
				return result, false
			}
		}
	}
}
