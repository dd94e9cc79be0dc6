package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"exemplar/internal/mlp"
	"exemplar/internal/rank"
	"exemplar/internal/train"
)

// embedding names the source of the model's states. field takes the blame if there is none.
func (s *Store) embedding(ctx context.Context, field string) (string, error) {
	name, err := train.Embedding(ctx, s.src)
	if errors.Is(err, train.ErrNoEmbeddings) {
		return "", &rank.ImpossibleError{Field: field, Reason: err.Error()}
	}
	return name, err
}

// checkFile refuses a network that is damaged, or cannot read the model's states.
func (s *Store) checkFile(ctx context.Context, field string, file []byte) (*mlp.Network, error) {
	network, err := mlp.Read(bytes.NewReader(file))
	if err != nil {
		return nil, &rank.InvalidError{Field: field, Reason: err.Error()}
	}
	inUse, err := s.embedding(ctx, field)
	if err != nil {
		return nil, err
	}
	if reason := mismatch("this network", network.Embedding(), inUse); reason != "" {
		return nil, &rank.ImpossibleError{Field: field, Reason: reason}
	}
	width, err := s.stateWidth(ctx)
	if err != nil {
		return nil, err
	}
	if network.Width() != width {
		reason := fmt.Sprintf("this network reads states of width %d, but the model's have width %d; train one for this model", network.Width(), width)
		return nil, &rank.ImpossibleError{Field: field, Reason: reason}
	}
	return network, nil
}

// stateWidth asks the model for one state, since servers do not all say how wide theirs are.
func (s *Store) stateWidth(ctx context.Context) (int, error) {
	tokens, err := s.src.Tokenize(ctx, []string{"def f():"})
	if err != nil {
		return 0, err
	}
	states, err := s.src.Embed(ctx, tokens)
	if err != nil {
		return 0, err
	}
	return len(states[0]), nil
}
