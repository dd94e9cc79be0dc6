// Package remote is the model source for a model on a server: vLLM, llama.cpp's
// server, or any other that has OpenAI's echo logprobs.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"exemplar/internal/model"
)

// ServerTokenizer is the Options.Tokenizer that leaves all counting to the server.
const ServerTokenizer = "server"

// Defaults of Options.
const (
	// DefaultMaxTokensInFlight is about 2 GB of prompt logprobs on vLLM.
	DefaultMaxTokensInFlight = 4096
	DefaultTimeout           = time.Minute
)

// Options configures a Source. Only URL is required.
type Options struct {
	// URL is the server's address, with or without /v1.
	URL string
	// EmbeddingURL serves embeddings of the same model. It defaults to URL.
	EmbeddingURL string
	// Model is the served name. It defaults to the server's only model.
	Model string
	// Key is sent to both servers as a bearer token.
	Key string
	// Tokenizer is the hub repo or folder of the model's tokenizer, or
	// ServerTokenizer. It defaults to the served model's name.
	Tokenizer string
	// MaxTokensInFlight caps the tokens that each server works on at once.
	MaxTokensInFlight int
	// Timeout bounds one HTTP exchange with a server.
	Timeout time.Duration

	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Source is a model.Source on a server.
type Source struct {
	opts    Options
	log     *slog.Logger
	metrics *metrics
	// embedder is the same client as scorer unless EmbeddingURL differs.
	scorer, embedder *client

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// session and embedding outlive an outage, so that counting goes on.
	session   *session
	embedding embedding
	// stale asks the next check for a new proof.
	stale    bool
	checking *check
	breaker  breaker
}

// Open starts watching the server. It fails only for malformed options: a
// server that is down makes Check fail until it is up.
func Open(opts Options) (*Source, error) {
	if opts.MaxTokensInFlight < 0 || opts.Timeout < 0 {
		return nil, errors.New("the model server's time-out and cap on tokens in flight cannot be negative")
	}
	opts.MaxTokensInFlight = cmp.Or(opts.MaxTokensInFlight, DefaultMaxTokensInFlight)
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	s := &Source{opts: opts, log: cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))}
	s.metrics = newMetrics(opts.Registerer)

	var err error
	if s.scorer, err = newClient("--model-url", opts.URL, opts, s.metrics); err != nil {
		return nil, err
	}
	if s.embedder, err = newClient("--embedding-url", cmp.Or(opts.EmbeddingURL, opts.URL), opts, s.metrics); err != nil {
		return nil, err
	}
	if s.embedder.root == s.scorer.root {
		s.embedder = s.scorer
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.workers.Go(s.watch)
	return s, nil
}

// Close stops watching the server and drops its idle connections.
func (s *Source) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.workers.Wait()
	s.scorer.http.CloseIdleConnections()
	s.embedder.http.CloseIdleConnections()
}

// Info implements model.Source.
func (s *Source) Info() model.Info {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session == nil {
		return model.Info{Name: s.opts.Model}
	}
	info := model.Info{
		Name:    s.session.ID,
		Kind:    s.session.kind(),
		ID:      s.session.cacheID + s.embedding.stamp,
		Context: s.session.context(),
	}
	if e := s.embedding; e.width > 0 {
		info.Embedding = fmt.Sprintf("%s on %s, last layer", e.ID, e.kind())
		info.Context = min(info.Context, e.context())
	}
	return info
}

// Tokenize implements model.Source. Once the server has been reached, a local
// tokenizer and the cache of token ids keep answering while it is down.
func (s *Source) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	ses, err := s.latest(ctx)
	if err != nil {
		return nil, err
	}
	return ses.vocabulary.tokenize(ctx, texts, s.guard)
}

// Spell implements model.Source, for tokens that Tokenize has returned.
func (s *Source) Spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	ses, err := s.latest(ctx)
	if err != nil {
		return nil, err
	}
	return ses.vocabulary.spell(ctx, tokens)
}

// Logprobs implements model.Source.
func (s *Source) Logprobs(ctx context.Context, seqs []model.Sequence) (logprobs [][]float32, err error) {
	ses, err := s.latest(ctx)
	if err != nil {
		return nil, err
	}
	for i, seq := range seqs {
		if seq.From < 1 || seq.From > len(seq.Tokens) || len(seq.Tokens) > ses.context() {
			return nil, fmt.Errorf("sequence %d: cannot score %d tokens from %d in a context of %d", i, len(seq.Tokens), seq.From, ses.context())
		}
	}
	err = s.guard(func() error {
		logprobs, err = ses.scorer.logprobs(ctx, seqs)
		return err
	})
	return logprobs, err
}

// latest returns the last session that was proved, waiting for the first.
func (s *Source) latest(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if ses := s.current(); ses != nil {
		return ses, nil
	}
	_, err := s.Check(ctx)
	return s.current(), err
}

func (s *Source) current() *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}
