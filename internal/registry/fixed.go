package registry

import (
	"context"
	"fmt"
	"os"
	"sync"

	"exemplar/internal/mlp"
	"exemplar/internal/model"
	"exemplar/internal/rank"
)

// single serves one network to every tenant.
type single struct {
	name string
	load func() (*mlp.Network, error)
}

// Fixed serves n to every tenant.
func Fixed(n *mlp.Network) rank.Networks {
	return single{"the network", func() (*mlp.Network, error) { return n, nil }}
}

// Shipped serves the network that was trained for the default model.
func Shipped() rank.Networks {
	return single{"the built-in network", sync.OnceValues(mlp.Builtin)}
}

// Open serves the network in a file, or the shipped one if path is empty.
func Open(path string) (rank.Networks, error) {
	if path == "" {
		return Shipped(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	n, err := mlp.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Fixed(n), nil
}

func (s single) Active(_ context.Context, _, embedding string) (rank.Network, error) {
	n, err := s.load()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.name, err)
	}
	if reason := mismatch(s.name, n.Embedding(), embedding); reason != "" {
		return nil, &rank.ImpossibleError{Field: "ranker", Reason: reason}
	}
	return n, nil
}

// mismatch says why a network for one embedding source cannot read another. It
// is empty when the two are the same.
func mismatch(name, trainedOn, inUse string) string {
	if model.SameEmbedding(inUse, trainedOn) {
		return ""
	}
	return fmt.Sprintf("%s is for the embeddings of %q, but those in use are of %q; "+
		"train one for this model with `exemplar train` or POST /models", name, trainedOn, inUse)
}
