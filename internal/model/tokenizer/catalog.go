package tokenizer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"exemplar/internal/model"
	"exemplar/internal/model/hub"
)

// ErrUnknown is wrapped by the error for a name that a Catalog lacks.
var ErrUnknown = errors.New("unknown budget tokenizer")

// Counter counts the tokens of each text. It is safe for concurrent use.
type Counter interface {
	Count(ctx context.Context, texts []string) ([]int, error)
}

// Options are the flags of a Catalog. Every command that takes a budget embeds them.
type Options struct {
	BudgetTokenizers map[string]string `group:"Model" mapsep:"," placeholder:"NAME=PATH_OR_REPO,..." help:"More names for budget_tokenizer, beside o200k_base and cl100k_base. Each is a tokenizer.json, its folder or a Hugging Face repo, and is loaded at the start."`
}

// Catalog holds the tokenizers that a budget can be counted in.
type Catalog struct {
	// A built-in tokenizer is unpacked when it is first asked for.
	byName map[string]func() *Tokenizer
}

// NewCatalog returns a catalog of the built-in tokenizers.
func NewCatalog() *Catalog {
	return &Catalog{byName: map[string]func() *Tokenizer{
		"o200k_base":  sync.OnceValue(o200k),
		"cl100k_base": sync.OnceValue(cl100k),
	}}
}

// OpenCatalog returns a catalog of the built-in tokenizers and those of the
// options. A download is shown on progress, unless that is nil.
func OpenCatalog(ctx context.Context, o Options, progress io.Writer) (*Catalog, error) {
	c := NewCatalog()
	for _, name := range slices.Sorted(maps.Keys(o.BudgetTokenizers)) {
		if err := c.register(ctx, name, o.BudgetTokenizers[name], progress); err != nil {
			return nil, fmt.Errorf("--budget-tokenizers: %q: %w", name, err)
		}
	}
	return c, nil
}

func (c *Catalog) register(ctx context.Context, name, source string, progress io.Writer) error {
	if !regexp.MustCompile(`^\w[\w./:-]*$`).MatchString(name) {
		return errors.New("a name is made of letters, digits and any of _./:-")
	}
	if c.byName[name] != nil {
		return errors.New("that name is built in")
	}
	path, err := locate(ctx, source, progress)
	if err != nil {
		return err
	}
	t, err := loadCounter(path)
	if err != nil {
		return err
	}
	c.byName[name] = func() *Tokenizer { return t }
	return nil
}

// locate returns the tokenizer.json that a file, a folder or a repo stands for.
func locate(ctx context.Context, source string, progress io.Writer) (string, error) {
	stat, err := os.Stat(source)
	if err == nil && !stat.IsDir() || strings.HasSuffix(source, ".json") {
		return source, err
	}
	repo, err := hub.Open(source, progress)
	if err != nil {
		return "", err
	}
	return repo.File(ctx, "tokenizer.json")
}

// Find returns the counter of that name, or the scorer's for the empty name. It
// reads no file and reaches no network.
func (c *Catalog) Find(name string, scorer model.Source) (Counter, error) {
	if name == "" {
		return scorerCounter{scorer}, nil
	}
	if open := c.byName[name]; open != nil {
		return open(), nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(c.byName)), ", ")
	return nil, fmt.Errorf("%w %.80q: choose from %s, or name none for the scorer's", ErrUnknown, name, names)
}

// scorerCounter counts as a model reads a prompt, with its BOS if it has one.
type scorerCounter struct{ model.Source }

func (s scorerCounter) Count(ctx context.Context, texts []string) ([]int, error) {
	tokens, err := s.Tokenize(ctx, texts)
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(tokens))
	for i := range tokens {
		counts[i] = len(tokens[i])
	}
	return counts, nil
}
