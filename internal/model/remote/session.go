package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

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

// tokenizer turns texts into a model's tokens, and those into their bytes.
type tokenizer interface {
	tokenize(ctx context.Context, texts []string) ([][]model.Token, error)
	spell(ctx context.Context, tokens []model.Token) ([]string, error)
}

// dialect is how one kind of server tokenizes and scores.
type dialect interface {
	tokenizer
	logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error)
}

// session is a served model and the means to use it. It is never changed once
// it is in use.
type session struct {
	listing
	dialect dialect
	// tokens is a local tokenizer, or the dialect behind a cache.
	tokens      tokenizer
	probeTokens []model.Token
	// context is the longest sequence, which leaves room for one generated token.
	context int

	// probe is how these weights score probeTokens. It and weightsID are empty
	// until the server has been proved.
	probe     []float32
	weightsID string
}

// connect learns the server's dialect. It gives the model no work, unless the
// server has no /tokenize.
func (s *Source) connect(ctx context.Context) (*session, error) {
	listed, err := s.scorer.list(ctx, s.opts.Model)
	if err != nil {
		return nil, err
	}
	ses := &session{listing: listed}
	stated := listed.statedContext()
	if listed.kind() == llamaCpp {
		ses.dialect, stated, err = connectLlamaCpp(ctx, s.scorer, listed)
	} else {
		ses.dialect, err = connectVLLM(ctx, s.scorer, listed)
	}
	ses.context = cmp.Or(s.opts.Context, stated, assumedContext) - 1
	if unsupported(err) && listed.kind() != llamaCpp {
		ses.dialect, err = connectEcho(ctx, s.scorer, listed, s.local, err)
	}
	if err != nil {
		return nil, err
	}

	want, err := ses.dialect.tokenize(ctx, samples())
	if err != nil {
		return nil, err
	}
	ses.probeTokens = want[0]
	if len(ses.probeTokens) < 3 {
		return nil, s.scorer.nonsense("it cut a probe of two lines into %d tokens", len(ses.probeTokens))
	}
	ses.tokens = s.chooseTokenizer(ctx, ses.dialect, want)
	return ses, nil
}

// verify returns a session that has just been proved.
func (s *Source) verify(ctx context.Context) (*session, error) {
	old := s.session.Load()
	listed, err := s.scorer.list(ctx, s.opts.Model)
	if err != nil {
		return nil, err
	}
	// A server that was down may have come back with other settings.
	if listed == old.listing && s.scorer.health.refusal() == nil {
		ses, err := s.prove(ctx, *old)
		if outage(err) || err == nil && (old.weightsID == "" || ses.weightsID == old.weightsID) {
			return ses, err
		}
	}
	ses, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	if ses.ID == old.ID {
		ses.probe = old.probe
	}
	return s.prove(ctx, *ses)
}

// prove scores the probe, refuses logprobs that no model would give, and names
// the weights by them.
func (s *Source) prove(ctx context.Context, ses session) (*session, error) {
	if _, local := ses.tokens.(*localTokenizer); !local {
		tokens, err := ses.dialect.tokenize(ctx, []string{probeText})
		if err != nil {
			return nil, err
		}
		if !slices.Equal(tokens[0], ses.probeTokens) {
			return nil, s.scorer.nonsense("it cuts one probe into other tokens each time")
		}
	}
	name := fmt.Sprintln(ses.kind(), ses.ID, ses.Root, ses.probeTokens)
	probe, err := s.recognize(name, ses.probe, probeTolerance, func() ([]float32, error) {
		start := time.Now()
		logprobs, err := ses.dialect.logprobs(ctx, []model.Sequence{{Tokens: ses.probeTokens, From: 1}})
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

func digest(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, values...)))
}
