package remote

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"exemplar/internal/model/openai"
)

// The kinds of server, as model.Info names them.
const (
	vLLM     = "vllm"
	llamaCpp = "llamacpp"
	openAI   = "openai"
)

// listTimeout bounds the list of models, which needs no work from a model.
const listTimeout = 5 * time.Second

// listing is a model's entry in /v1/models, less the fields that change with
// every reply.
type listing struct {
	ID      string `json:"id"`
	OwnedBy string `json:"owned_by"`
	// Root is the repo or folder that vLLM loaded.
	Root string `json:"root"`
	// Parent is the model that a LoRA adapter changes.
	Parent        string `json:"parent"`
	MaxModelLen   int    `json:"max_model_len"`
	ContextLength int    `json:"context_length"`
	Meta          struct {
		Context    int   `json:"n_ctx"`
		Vocabulary int   `json:"n_vocab"`
		Parameters int64 `json:"n_params"`
		Size       int64 `json:"size"`
	} `json:"meta"`
	// Routed is set by llama.cpp's router, which states no Meta for a model that
	// it has not loaded.
	Routed present `json:"status"`
}

// present is whether a field is there, whatever its value.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

func (l listing) kind() string {
	switch {
	case l.OwnedBy == vLLM:
		return vLLM
	// The Python binding names the same owner, but has echo and no metadata.
	case l.OwnedBy == llamaCpp && (l.Meta.Vocabulary > 0 || bool(l.Routed)):
		return llamaCpp
	}
	return openAI
}

// statedContext is the model's context length, or zero.
func (l listing) statedContext() int { return cmp.Or(l.MaxModelLen, l.Meta.Context, l.ContextLength) }

// list returns the model of that name, or the server's only one for "".
func (s *server) list(ctx context.Context, name string) (listing, error) {
	limited, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var reply struct{ Data []listing }
	err := s.Get(limited, openai.ModelsPath, &reply)
	if limited.Err() != nil && ctx.Err() == nil {
		err = s.hung()
	}
	if err != nil {
		return listing{}, err
	}
	var names []string
	for _, l := range reply.Data {
		names = append(names, l.ID)
	}
	i := slices.Index(names, name)
	if name == "" && len(names) == 1 {
		i = 0
	}
	switch {
	case len(names) == 0:
		return listing{}, s.nonsense("%s lists no model; load one, or correct %s", openai.ModelsPath, s.flag)
	case i < 0:
		return listing{}, openai.Errorf(openai.Rejected, "the server at %s holds %.300s; set --model to the one to use, which any embedding server must hold too",
			s.flag, strings.Join(names, ", "))
	}
	l := reply.Data[i]
	if base := slices.Index(names, l.Parent); base >= 0 {
		l.MaxModelLen = cmp.Or(l.MaxModelLen, reply.Data[base].MaxModelLen)
	}
	return l, nil
}
