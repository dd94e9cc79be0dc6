package remote

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"exemplar/internal/model"
)

const (
	// probeText repeats tokens, to which a real model gives other logprobs the
	// second time.
	probeText = "def add(a, b):\n    return add(b, a)\n"
	// These are the mean changes in the probe's logprobs, in nats, beyond which
	// the weights are taken to be others. With no sign of a restart the bar is
	// higher, since a busy server's values vary with its batches.
	restartDrift, runningDrift = 0.02, 0.15
	// unmarkedProofAge is how often a server that shows no restarts is probed.
	unmarkedProofAge = time.Minute
	// maxMarks bounds the processes remembered behind one load balancer.
	maxMarks = 256
)

// scorer is one way to get logprobs out of a server.
type scorer interface {
	logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error)
}

// session is a model that has been proved, and the means to use it.
type session struct {
	listing
	scorer     scorer
	vocabulary *vocabulary
	// cacheID is drawn anew when the listing or the probe changes.
	cacheID     string
	probeTokens []model.Token
	probe       []float32
	proved      time.Time
	// marks are the processes that have given this probe.
	marks []string

	// looked is when the mark was last read. Only the running check uses it.
	looked time.Time
}

// verify returns old if the server is as it was, and else a new session.
func (s *Source) verify(ctx context.Context, old *session, stale bool) (*session, error) {
	l, err := s.scorer.list(ctx, s.opts.Model)
	if err != nil {
		return nil, err
	}
	if old != nil && old.listing != l {
		old = nil
	}
	trusted := old != nil && !stale
	// vLLM's mark is on a long page, and it cannot restart in so short a time.
	if trusted && l.kind() == vLLM && time.Since(old.looked) < watchEvery {
		return old, nil
	}
	proc, err := s.scorer.process(ctx, l)
	if err != nil {
		return nil, err
	}
	if old != nil && (proc.mark == "" || slices.Contains(old.marks, proc.mark)) {
		if trusted && (proc.mark != "" || time.Since(old.proved) < unmarkedProofAge) {
			old.looked = time.Now()
			return old, nil
		}
		// As far as can be told it is the same process, so its token ids stand.
		again := *old
		err := s.prove(ctx, &again)
		if err != nil && !unsupported(err) {
			return nil, err
		}
		if err == nil && again.answersLike(old, runningDrift) {
			return &again, nil
		}
	}

	ses := &session{listing: l, cacheID: rand.Text(), marks: []string{proc.mark}}
	if err := s.connect(ctx, ses, proc); err != nil {
		return nil, err
	}
	if err := s.prove(ctx, ses); err != nil {
		return nil, err
	}
	// A restart or another replica of the same weights keeps the cached scores.
	if old != nil && ses.answersLike(old, restartDrift) && !ses.inventsIDs() {
		ses.cacheID = old.cacheID
		ses.marks = append(ses.marks, old.marks[:min(len(old.marks), maxMarks)]...)
	}
	return ses, nil
}

// connect chooses how the session tokenizes and scores.
func (s *Source) connect(ctx context.Context, ses *session, proc process) error {
	echo := &echoScorer{client: s.scorer, model: ses.ID, lean: ses.kind() == vLLM}
	ses.scorer = echo

	var (
		server serverTokenizer
		err    error
	)
	if ses.kind() == llamaCpp {
		llama := &llamaTokenizer{client: s.scorer}
		ses.scorer = &forcedScorer{client: s.scorer, listing: ses.listing, slots: max(proc.slots, 1), tokenizer: llama}
		server, err = llama, llama.learn(ctx)
	} else {
		vllm := &vllmTokenizer{client: s.scorer, model: ses.ID}
		if server, err = vllm, vllm.learn(ctx); unsupported(err) {
			return s.connectByEcho(ctx, ses, echo)
		}
	}
	if err != nil {
		return err
	}
	ses.vocabulary = newVocabulary(server)
	s.adoptLocal(ctx, ses)
	return nil
}

// prove scores the probe, and refuses logprobs that no model would give.
func (s *Source) prove(ctx context.Context, ses *session) error {
	tokens, err := ses.vocabulary.tokenize(ctx, []string{probeText}, unguarded)
	if err != nil {
		return err
	}
	if len(tokens[0]) < 3 {
		return s.scorer.nonsense("it cut a probe of two lines into %d tokens", len(tokens[0]))
	}
	logprobs, err := ses.scorer.logprobs(ctx, []model.Sequence{{Tokens: tokens[0], From: 1}})
	if err != nil {
		return err
	}
	if slices.Min(logprobs[0]) == slices.Max(logprobs[0]) {
		return s.scorer.nonsense("it gave every token of a probe the same logprob, so they are not real; %s", useAnother)
	}
	ses.probeTokens, ses.probe = tokens[0], logprobs[0]
	ses.proved, ses.looked = time.Now(), time.Now()
	return nil
}

// answersLike reports whether two probes came from the same weights.
func (ses *session) answersLike(other *session, limit float32) bool {
	if !slices.Equal(ses.probeTokens, other.probeTokens) {
		return false
	}
	var drift float32
	for i, v := range ses.probe {
		drift += max(v-other.probe[i], other.probe[i]-v)
	}
	return drift <= limit*float32(len(ses.probe))
}

// inventsIDs reports whether the token ids are this session's, not the model's.
func (ses *session) inventsIDs() bool {
	_, invents := ses.scorer.(*textTokenizer)
	return invents
}
