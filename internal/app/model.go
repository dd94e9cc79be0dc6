package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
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
	Tokenizer         string        `group:"Model" placeholder:"NAME" help:"A repo or folder with the tokenizer of the server's model, to count tokens in this process, or 'server' to leave counting to the server (default: the served model's name)."`
	MaxTokensInFlight int           `group:"Model" placeholder:"N" help:"Most tokens sent to the model server at once. More keeps a large GPU busy; fewer protects its memory (default: 4096)."`
	ModelTimeout      time.Duration `group:"Model" placeholder:"DURATION" help:"How long the model server may take over one request (default: 1m)."`
}

// OpenModel returns the source that the options name, and a function that
// closes it. A download is shown on progress. reg and progress may be nil.
func OpenModel(ctx context.Context, o ModelOptions, log *slog.Logger, reg prometheus.Registerer, progress io.Writer) (model.Source, func(), error) {
	if o.ModelURL != "" {
		src, err := remote.Open(remote.Options{
			URL: o.ModelURL, EmbeddingURL: o.EmbeddingURL, Model: o.Model, Key: o.ModelKey,
			Tokenizer: o.Tokenizer, MaxTokensInFlight: o.MaxTokensInFlight, Timeout: o.ModelTimeout,
			Logger: log, Registerer: reg,
		})
		if err != nil {
			return nil, nil, err
		}
		return src, src.Close, nil
	}
	if o.EmbeddingURL != "" || o.Tokenizer != "" {
		return nil, nil, errors.New("--embedding-url and --tokenizer need --model-url")
	}
	src, err := embedded.Open(ctx, o.Model, progress)
	if err != nil {
		return nil, nil, err
	}
	return src, func() {}, nil
}
