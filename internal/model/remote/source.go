// Package remote is the model source for a model on a server.
//
// Each kind of server has one way to tokenize and one to score: vllm.go and
// echo.go, which also serves any other with OpenAI's echo logprobs, or llamacpp.go
// and forced.go. A tokenizer in this process takes the server's place once it has
// been seen to agree with it. watch.go decides whether a server is up.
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
	"exemplar/internal/model/tokenizer"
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
	opts   Options
	scorer *watch[session]
	// embedder has a verdict of its own, even where it is the same server.
	embedder *watch[embedding]
	// local may be nil. It and its BOS are set before the first probe.
	local    *tokenizer.Tokenizer
	localBOS []model.Token
	// scoresWanted is false as long as the model is to be given no work.
	scoresWanted atomic.Bool

	stop     context.CancelFunc
	watchers sync.WaitGroup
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
	metrics := newMetrics(opts.Registerer)
	scorer, err := newServer("--model-url", opts.URL, opts, metrics)
	if err != nil {
		return nil, err
	}
	embedder, err := newServer("--embedding-url", cmp.Or(opts.EmbeddingURL, opts.URL), opts, metrics)
	if err != nil {
		return nil, err
	}
	if embedder.Root() == scorer.Root() {
		embedder.gate = scorer.gate
	}

	life, stop := context.WithCancel(context.Background())
	s := &Source{opts: opts, stop: stop}
	s.scorer = newWatch(scorer, s.probeScorer, s.reactToScorer)
	s.embedder = newWatch(embedder, s.probeEmbedder, s.reactToEmbedder)
	s.watchers.Go(func() { s.scorer.run(life, func() { s.loadTokenizer(life) }) })
	s.watchers.Go(func() { s.embedder.run(life, func() {}) })
	return s, nil
}

// Close stops watching the servers and drops their idle connections.
func (s *Source) Close() {
	s.stop()
	s.watchers.Wait()
	s.scorer.Close()
	s.embedder.Close()
}

// Info implements model.Source.
func (s *Source) Info() model.Info {
	ses := s.scorer.found()
	if ses == nil {
		return model.Info{Name: s.opts.Model}
	}
	info := model.Info{Name: ses.ID, Kind: ses.kind(), ID: ses.weightsID, Context: ses.context}
	if e := s.embedder.found(); e != nil {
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
		return s.Info(), cmp.Or(ctx.Err(), s.scorer.down())
	}
	_, err = s.scorer.await(ctx, ses)
	return s.Info(), err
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
	return guard(ctx, s.scorer, opLogprobs, seqs, func(ctx context.Context, seqs []model.Sequence) ([][]float32, error) {
		return ses.score(ctx, s.scorer.gate, seqs)
	})
}

// connected returns the last session, even if its server is down, and waits for the first.
func (s *Source) connected(ctx context.Context) (*session, error) {
	ses, err := s.scorer.await(ctx, nil)
	if ses != nil {
		err = ctx.Err()
	}
	return ses, err
}

// proved returns a session whose server can score now, once it is known whether
// there are embeddings.
func (s *Source) proved(ctx context.Context) (ses *session, err error) {
	s.scoresWanted.Store(true)
	for ses == nil || ses.weightsID == "" {
		if ses, err = s.scorer.await(ctx, ses); err != nil {
			return nil, err
		}
	}
	_, _ = s.embedder.await(ctx, nil) // only Embed fails for their lack
	return ses, ctx.Err()
}
