// Package remote is the model source for a model on a server.
//
// Each kind of server is a dialect, with one way to tokenize and one to score:
// vllm.go, llamacpp.go, and echo.go for any other that has OpenAI's echo
// logprobs. A tokenizer in this process takes the server's place once it has
// been seen to agree with it.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"exemplar/internal/model"
	"exemplar/internal/model/turns"
)

// ServerTokenizer is the Options.Tokenizer that leaves all counting to the server.
const ServerTokenizer = "server"

const (
	defaultMaxTokensInFlight = 4096
	defaultTimeout           = time.Minute
	// glanceTimeout is how long Check waits for the list of models.
	glanceTimeout = 200 * time.Millisecond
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
	// ServerTokenizer. By default only the built-in one is tried.
	Tokenizer string
	// Context is the model's context length. It defaults to what the server states.
	Context int
	// MaxTokensInFlight caps the tokens that each server works on at once.
	MaxTokensInFlight int
	// Shared keeps each tenant's work in flight short, for the sake of the others.
	Shared bool
	// Timeout bounds one HTTP exchange with a server.
	Timeout time.Duration
	// Patience is how long a server may finish nothing before it is taken to
	// hang. It defaults to Timeout.
	Patience time.Duration
	// ProbeDir remembers the weights seen so far, so that the next process gives
	// them the same id although a server's values vary. It may be empty.
	ProbeDir string

	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Source is a model.Source on a server.
type Source struct {
	opts Options
	// embedder has a health of its own, even where it is the same server.
	scorer, embedder *server
	// local may be nil. It is set before the first connection.
	local *localTokenizer

	// session and embedding outlive an outage, so that counting goes on.
	session   atomic.Pointer[session]
	embedding atomic.Pointer[embedding]
	// verdicts wakes those who wait for them, or for a change in health.
	verdicts *sync.Cond

	// The server is first contacted when tokens are wanted, and first given work
	// when scores are.
	wantTokens, wantScores func()
	stop                   context.CancelFunc
	watchers               sync.WaitGroup
}

// Open contacts no server, and fails only for malformed options.
func Open(opts Options) (*Source, error) {
	if opts.MaxTokensInFlight < 0 || opts.Timeout < 0 || opts.Context < 0 {
		return nil, errors.New("--max-tokens-in-flight, --model-timeout and --model-context cannot be negative")
	}
	opts.MaxTokensInFlight = cmp.Or(opts.MaxTokensInFlight, defaultMaxTokensInFlight)
	opts.Timeout = cmp.Or(opts.Timeout, defaultTimeout)
	opts.Patience = cmp.Or(opts.Patience, opts.Timeout)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	s := &Source{opts: opts, verdicts: sync.NewCond(&sync.Mutex{})}
	metrics := newMetrics(opts.Registerer)

	var err error
	if s.scorer, err = newServer("--model-url", opts.URL, opts, metrics); err != nil {
		return nil, err
	}
	if s.embedder, err = newServer("--embedding-url", cmp.Or(opts.EmbeddingURL, opts.URL), opts, metrics); err != nil {
		return nil, err
	}
	if !s.embedsApart() {
		s.embedder.gate = s.scorer.gate
	}

	tokens, scores := make(chan struct{}), make(chan struct{})
	s.wantTokens = sync.OnceFunc(func() { close(tokens) })
	s.wantScores = sync.OnceFunc(func() { close(scores) })
	life, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.watchers.Go(func() { s.watch(life, tokens, scores) })
	return s, nil
}

// Close stops watching the servers and drops their idle connections.
func (s *Source) Close() {
	s.stop()
	s.watchers.Wait()
	for _, server := range []*server{s.scorer, s.embedder} {
		server.health.set(errors.New("the service is stopping"))
		server.health.abandon()
		server.Close()
	}
	s.announce()
}

// Info implements model.Source.
func (s *Source) Info() model.Info {
	ses := s.session.Load()
	if ses == nil {
		return model.Info{Name: s.opts.Model}
	}
	info := model.Info{Name: ses.ID, Kind: ses.kind(), ID: ses.weightsID, Context: ses.context}
	if e := s.embedding.Load(); e != nil && e.width > 0 {
		info.Embedding = e.name
		info.Context = min(info.Context, e.context)
	}
	return info
}

// Check implements model.Source. Beyond the first time it costs a glance at the
// list of models, so that another model is noticed before the next probe.
func (s *Source) Check(ctx context.Context) (model.Info, error) {
	ses, err := s.proved(ctx)
	if err != nil {
		return s.Info(), err
	}
	glance, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	listed, err := s.scorer.list(glance, s.opts.Model)
	if glance.Err() != nil || err == nil && listed == ses.listing {
		return s.Info(), cmp.Or(ctx.Err(), s.scorer.health.refusal())
	}
	s.scorer.health.suspect()
	err = s.await(ctx, func() bool { return s.session.Load() != ses })
	return s.Info(), err
}

// Tokenize implements model.Source. Once the server has been reached, a local
// tokenizer and the cache of token ids keep answering while it is down.
func (s *Source) Tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	ses, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	return ses.tokens.tokenize(ctx, texts)
}

// Spell implements model.Source, for tokens that Tokenize has returned.
func (s *Source) Spell(ctx context.Context, tokens []model.Token) ([]string, error) {
	ses, err := s.connected(ctx)
	if err != nil {
		return nil, err
	}
	return ses.tokens.spell(ctx, tokens)
}

// Logprobs implements model.Source.
func (s *Source) Logprobs(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
	ses, err := s.proved(ctx)
	if err != nil {
		return nil, err
	}
	for i, seq := range seqs {
		if seq.From < 1 || seq.From > len(seq.Tokens) || len(seq.Tokens) > ses.context {
			return nil, fmt.Errorf("sequence %d: cannot score %d tokens from %d in a context of %d", i, len(seq.Tokens), seq.From, ses.context)
		}
	}
	return guard(ctx, s.scorer.health, seqs, ses.dialect.logprobs)
}

// connected returns the last session, and waits for the first.
func (s *Source) connected(ctx context.Context) (*session, error) {
	if ses := s.session.Load(); ses != nil {
		return ses, ctx.Err()
	}
	s.wantTokens()
	err := s.await(ctx, func() bool { return s.session.Load() != nil })
	return s.session.Load(), err
}

// proved returns a session whose server can score now.
func (s *Source) proved(ctx context.Context) (*session, error) {
	s.wantTokens()
	s.wantScores()
	// Embeddings are looked for once scores have been proved.
	err := s.await(ctx, func() bool { return s.embedding.Load() != nil })
	return s.session.Load(), err
}

// await returns when done is true, or with an error if the scorer is down.
func (s *Source) await(ctx context.Context, done func() bool) error {
	turns.BeforeWaiting(ctx)
	defer context.AfterFunc(ctx, s.announce)()
	s.verdicts.L.Lock()
	defer s.verdicts.L.Unlock()
	for {
		if err := cmp.Or(ctx.Err(), s.scorer.health.refusal()); err != nil || done() {
			return err
		}
		s.verdicts.Wait()
	}
}

func (s *Source) announce() {
	s.verdicts.L.Lock()
	defer s.verdicts.L.Unlock()
	s.verdicts.Broadcast()
}
