package remote

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"exemplar/internal/model"
)

const (
	// probeText repeats tokens, to which a real model gives other logprobs the
	// second time.
	probeText = "def add(a, b):\n    return add(b, a)\n"
	// probeTolerance is the mean change in the probe's logprobs, in nats, up to
	// which the weights are taken to be the same.
	probeTolerance = 0.03
	// assumedContext is the context of a server that states none.
	assumedContext = 2048
)

// session is a served model and the means to use it. It is never changed once
// it is in use.
type session struct {
	listing
	// context is the longest sequence, which leaves room for one generated token.
	context int
	// score takes its turns at the gate, which is nil for a probe.
	score func(context.Context, *gate, []model.Sequence) ([][]float32, error)

	// bos is what the model reads before a text's own tokens, which tokenize returns.
	bos      []model.Token
	tokenize func(ctx context.Context, texts []string) ([][]model.Token, error)
	spell    func(ctx context.Context, tokens []model.Token) ([]string, error)
	// cache holds what the server has tokenized. It is nil where that is done here.
	cache *otter.Cache[string, []model.Token]

	// probe is how these weights score probeTokens. All three are empty until the
	// server has been proved.
	probeTokens []model.Token
	probe       []float32
	weightsID   string
}

// probeScorer connects the first time, so that tokens can be counted whatever
// becomes of scores. After that it proves the server, once scores are wanted.
func (s *Source) probeScorer(ctx context.Context, last *session) (*session, error) {
	if last != nil && !s.scoresWanted.Load() {
		return last, nil
	}
	listed, err := s.scorer.list(ctx, s.opts.Model)
	if err != nil {
		return nil, err
	}
	// A server that was down may have come back with other settings.
	if last != nil && listed == last.listing && s.scorer.down() == nil {
		ses, err := s.prove(ctx, *last)
		if outage(err) || err == nil && (last.weightsID == "" || ses.weightsID == last.weightsID) {
			return ses, err
		}
	}
	ses, err := s.connect(ctx, listed)
	if err != nil || last == nil {
		return ses, err
	}
	if ses.ID == last.ID {
		ses.probe = last.probe
	}
	return s.prove(ctx, *ses)
}

func (s *Source) reactToScorer(before, now *verdict[session]) time.Duration {
	if now.cause != nil {
		s.scorer.metrics.up.Set(0)
		if fmt.Sprint(before.cause) != now.cause.Error() {
			s.opts.Logger.Warn("the model server is not ready", "reason", now.cause.Error())
		}
		return retryEvery
	}
	if ses := now.found; ses.weightsID != "" && (before.cause != nil || ses.weightsID != before.found.weightsID) {
		s.scorer.metrics.up.Set(1)
		s.opts.Logger.Info("the model server is ready", "kind", ses.kind(), "model", ses.ID, "weights", ses.weightsID, "context", ses.context)
		s.embedder.suspect()
	}
	return probeEvery
}

// connect learns the server's dialect. It gives the model no work, unless the
// server has no /tokenize.
func (s *Source) connect(ctx context.Context, listed listing) (*session, error) {
	ses := &session{listing: listed, context: listed.statedContext()}
	connect := ses.connectVLLM
	if listed.kind() == llamaCpp {
		connect = ses.connectLlamaCpp
	}
	err := connect(ctx, s.scorer.server)
	if err == nil {
		err = s.chooseTokenizer(ctx, ses)
	} else if unsupported(err) && listed.kind() != llamaCpp {
		err = s.connectEcho(ctx, ses, err)
	}
	ses.context = cmp.Or(s.opts.Context, ses.context, assumedContext) - 1
	return ses, err
}

// prove scores the probe, refuses logprobs that no model would give, and names
// the weights by them.
func (s *Source) prove(ctx context.Context, ses session) (*session, error) {
	tokens, err := ses.tokenize(ctx, []string{probeText})
	if err != nil {
		return nil, err
	}
	ses.probeTokens = slices.Concat(ses.bos, tokens[0])
	if len(ses.probeTokens) < 3 {
		return nil, s.scorer.nonsense("it cut a probe of two lines into %d tokens", len(ses.probeTokens))
	}
	name := fmt.Sprintln(ses.kind(), ses.ID, ses.Root, ses.probeTokens)
	probe, err := s.recognize(name, ses.probe, probeTolerance, func() ([]float32, error) {
		start := time.Now()
		logprobs, err := ses.score(ctx, nil, []model.Sequence{{Tokens: ses.probeTokens, From: 1}})
		if err != nil {
			return nil, err
		}
		if slices.Min(logprobs[0]) == slices.Max(logprobs[0]) {
			return nil, s.scorer.nonsense("it gave every token of a probe the same logprob, so they are not real; %s", useAnother)
		}
		s.scorer.gate.timeProbe(len(ses.probeTokens), time.Since(start))
		return logprobs[0], nil
	})
	ses.probe, ses.weightsID = probe, digest(name, probe)
	return &ses, err
}
