package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/model/remote"
)

// ModelOptions says where the model runs. Every command that needs one embeds it.
type ModelOptions struct {
	Model             string        `group:"Model" placeholder:"NAME" help:"For the embedded scorer, a Hugging Face repo, repo@revision or a folder (default: SmolLM2-135M-Instruct). With --model-url, the server's name for the model (default: its only one)."`
	ModelURL          string        `group:"Model" placeholder:"URL" help:"A vLLM, llama.cpp or other OpenAI-compatible server to score on, in place of the embedded scorer."`
	EmbeddingURL      string        `group:"Model" placeholder:"URL" help:"The server that gives the mlp ranker its embeddings (default: --model-url)."`
	ModelKey          string        `group:"Model" placeholder:"KEY" help:"The model server's API key. Prefer the variable: other users can read a command line."`
	Tokenizer         string        `group:"Model" placeholder:"NAME" help:"A Hugging Face repo or folder with the tokenizer of the server's model. Counting is then quicker, and exact while the server is down. A server with no /tokenize needs it."`
	ModelContext      int           `group:"Model" placeholder:"N" help:"The context length of the server's model, in tokens (default: what the server states, or else 2048)."`
	MaxTokensInFlight int           `group:"Model" placeholder:"N" help:"Most tokens sent to the model server at once. More keeps a large GPU busy; fewer leaves it room for other clients (default: 4096)."`
	ModelTimeout      time.Duration `group:"Model" placeholder:"DURATION" help:"How long the model server may take over one request (default: 1m)."`
}

// OpenModel returns the source that the options name, for a command that runs
// once, and a function that closes it. No weights are loaded and no server is
// contacted until they are needed. A download is shown on progress. reg and
// progress may be nil.
func OpenModel(ctx context.Context, o ModelOptions, log *slog.Logger, reg prometheus.Registerer, progress io.Writer) (model.Source, func(), error) {
	if o.ModelURL == "" {
		src, err := o.openEmbedded(ctx, progress)
		return src, func() {}, err
	}
	src, err := remote.Open(o.remote(log, reg))
	if err != nil {
		return nil, nil, err
	}
	return src, src.Close, nil
}

func (o ModelOptions) openEmbedded(ctx context.Context, progress io.Writer) (*embedded.Scorer, error) {
	if o.EmbeddingURL != "" || o.Tokenizer != "" || o.ModelContext != 0 {
		return nil, errors.New("--embedding-url, --tokenizer and --model-context need --model-url")
	}
	return embedded.Open(ctx, o.Model, progress)
}

func (o ModelOptions) remote(log *slog.Logger, reg prometheus.Registerer) remote.Options {
	opts := remote.Options{
		URL: o.ModelURL, EmbeddingURL: o.EmbeddingURL, Model: o.Model, Key: o.ModelKey,
		Tokenizer: o.Tokenizer, Context: o.ModelContext, MaxTokensInFlight: o.MaxTokensInFlight, Timeout: o.ModelTimeout,
		Logger: log, Registerer: reg,
	}
	if cache, err := os.UserCacheDir(); err == nil {
		opts.ProbeDir = filepath.Join(cache, "exemplar", "probes")
	}
	return opts
}

const (
	// hangPatience and the three seconds between probes make up the time in which
	// the service notices a model server that hangs.
	hangPatience = 4 * time.Second
	// loadPatience is how long after the start requests wait for embedded weights,
	// which is enough to read them from disk but not to download them.
	loadPatience = 5 * time.Second
	// A failed load is tried again after loadRetry, and then ever less often.
	loadRetry, longestLoadRetry = time.Second, time.Minute
)

// startModel returns at once, so that rankers which need no model wait for none.
func (b *backend) startModel(ctx context.Context) (*model.Cache, error) {
	b.background(ctx, func(ctx context.Context) { b.memory.keep(ctx, &b.weightsInHeap) })
	start := b.startEmbedded
	if b.opts.ModelURL != "" {
		start = b.startRemote
	}
	src, err := start(ctx)
	if err != nil {
		return nil, err
	}
	b.background(ctx, func(ctx context.Context) { b.state.watchModel(ctx, src) })
	return model.NewCache(src, int64(b.opts.CacheSize), b.reg), nil
}

func (b *backend) startRemote(context.Context) (model.Source, error) {
	opts := b.opts.remote(b.log, b.reg)
	opts.Shared, opts.Patience = b.shared, hangPatience
	src, err := remote.Open(opts)
	if err != nil {
		return nil, err
	}
	b.onStop(src.Close)
	b.addSpareThreads()
	b.state.watchEmbeddings(src.EmbeddingFault)
	return src, nil
}

func (b *backend) startEmbedded(ctx context.Context) (model.Source, error) {
	scorer, err := b.opts.openEmbedded(ctx, b.progress)
	if err != nil {
		return nil, err
	}
	loading, tried := context.WithTimeout(context.WithoutCancel(ctx), loadPatience)
	b.onStop(tried)
	b.background(ctx, func(ctx context.Context) {
		for pause := loadRetry; ; pause = min(2*pause, longestLoadRetry) {
			err := scorer.Warm(ctx)
			tried()
			if err == nil {
				b.weightsInHeap.Store(liveHeap())
				b.addSpareThreads() // only now, or the model would have a worker for each
			}
			if err == nil || ctx.Err() != nil {
				return
			}
			b.log.Error("the model could not be loaded", "error", err, "retry_in", pause.String())
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	})
	return warming{scorer, loading.Done()}, nil
}

// warming is a scorer whose Check waits a little for its weights.
type warming struct {
	*embedded.Scorer
	tried <-chan struct{}
}

func (w warming) Check(ctx context.Context) (model.Info, error) {
	select {
	case <-w.tried:
		return w.Scorer.Check(ctx)
	case <-ctx.Done():
		return w.Info(), ctx.Err()
	}
}
