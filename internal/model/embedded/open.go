package embedded

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/hub"
	"exemplar/internal/model/tokenizer"
)

// DefaultModel is loaded at defaultRevision, unless another is named. Its
// tokenizer, its config and its weights' fingerprint come with the binary.
const (
	DefaultModel       = "HuggingFaceTB/SmolLM2-135M-Instruct"
	defaultRevision    = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
	defaultFingerprint = "9a72d4570029"
	defaultSHA256      = "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"
)

func defaultConfig() *config {
	return &config{
		Type: "llama", Activation: "silu", Layers: 30, Hidden: 576, Inner: 1536, Heads: 9, KVHeads: 3, HeadSize: 64,
		Vocabulary: 49152, Context: 8192, Epsilon: 1e-5, Tied: true, EOS: 2, Theta: 100000,
	}
}

// Scorer is a model.Source. It tokenizes without its weights, and loads those
// when Check, Logprobs or Embed is first called, or else in Warm.
type Scorer struct {
	repo      *hub.Repo
	config    *config
	tokenizer func() *tokenizer.Tokenizer

	info atomic.Pointer[model.Info]
	// machine is nil until the weights are loaded, which takes loading.
	machine atomic.Pointer[machine]
	loading *semaphore.Weighted
	// notReady is set by Warm, and is what callers get in place of a wait.
	notReady atomic.Pointer[error]
}

// Open takes a Llama or Qwen2 model as a folder, "owner/name" or
// "owner/name@revision"; the empty name is DefaultModel, for which it reads no
// file. Of any other it reads the config and the tokenizer. Files that are not on
// disk when they are needed are downloaded, with a bar on progress unless that is nil.
func Open(ctx context.Context, name string, progress io.Writer) (*Scorer, error) {
	const pinned = DefaultModel + "@" + defaultRevision
	if name == "" || name == DefaultModel {
		name = pinned
	}
	repo, err := hub.Open(name, progress)
	if err != nil {
		return nil, err
	}
	s := &Scorer{repo: repo, loading: semaphore.NewWeighted(1)}
	if name == pinned {
		repo.Pin("model.safetensors", defaultSHA256)
		s.config, s.tokenizer = defaultConfig(), sync.OnceValue(tokenizer.SmolLM2)
		s.identify(defaultFingerprint)
		return s, nil
	}
	if err := s.readSmallFiles(ctx); err != nil {
		return nil, err
	}
	s.info.Store(&model.Info{Name: repo.Name, Kind: "embedded"})
	return s, nil
}

// readSmallFiles refuses a model that cannot run before any large download.
func (s *Scorer) readSmallFiles(ctx context.Context) error {
	path, err := s.repo.File(ctx, "config.json")
	if err != nil {
		return err
	}
	if s.config, err = readConfig(path); err != nil {
		return err
	}
	if path, err = s.repo.File(ctx, "tokenizer.json"); err != nil {
		return err
	}
	tok, err := tokenizer.Load(path)
	if err != nil {
		return err
	}
	if tok.Size() > s.config.Vocabulary {
		return fmt.Errorf("the tokenizer has %d tokens, but the model only %d", tok.Size(), s.config.Vocabulary)
	}
	s.tokenizer = func() *tokenizer.Tokenizer { return tok }
	return nil
}

func (s *Scorer) identify(fingerprint string) {
	c := s.config
	id := c.Type + "-" + fingerprint
	s.info.Store(&model.Info{
		Name: s.repo.Name, Kind: "embedded", ID: id, Context: c.longestSequence(),
		Embedding: fmt.Sprintf("embedded %s, layer %d of %d", id, c.Layers/2, c.Layers),
	})
}

// Info implements model.Source. Until its weights are loaded, any model but the
// default has only a name and a kind.
func (s *Scorer) Info() model.Info { return *s.info.Load() }

// Check implements model.Source.
func (s *Scorer) Check(ctx context.Context) (model.Info, error) {
	_, err := s.ready(ctx)
	return s.Info(), err
}

// Warm loads the weights, and can be called again if it fails. From its first
// call on, no other method waits for them: each fails with model.ErrNotReady
// until they are loaded.
func (s *Scorer) Warm(ctx context.Context) error {
	s.notReady.CompareAndSwap(nil, new(fmt.Errorf("%w: its weights are being loaded", model.ErrNotReady)))
	_, err := s.load(ctx)
	if err != nil {
		s.notReady.Store(new(fmt.Errorf("%w: %v", model.ErrNotReady, err))) //nolint:errorlint // Warm's cancellation is not the callers'.
	}
	return err
}

// ready returns the machine, which it loads unless that is left to Warm.
func (s *Scorer) ready(ctx context.Context) (*machine, error) {
	if m := s.machine.Load(); m != nil {
		return m, nil
	}
	if err := s.notReady.Load(); err != nil {
		return nil, *err
	}
	m, err := s.load(ctx)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: %w", model.ErrNotReady, err)
	}
	return m, err
}

func (s *Scorer) load(ctx context.Context) (*machine, error) {
	if err := s.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.loading.Release(1)
	if m := s.machine.Load(); m != nil {
		return m, nil
	}
	w, err := loadWeights(ctx, s.repo, s.config)
	if err != nil {
		return nil, err
	}
	m := newMachine(s.config, w, &kernel.Available()[0])
	if err := m.useBytes(ctx, s.tokenizer().Encode(sample)); err != nil {
		return nil, err
	}
	s.identify(w.fingerprint)
	s.machine.Store(m)
	return m, nil
}
