package remote

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The kinds of server, as model.Info names them.
const (
	vLLM     = "vllm"
	llamaCpp = "llamacpp"
	openAI   = "openai"
)

// assumedContext is the context of a server that states none.
const assumedContext = 2048

// listing is a model's entry in /v1/models, less the fields that change with
// every reply. Another listing means other weights.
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
}

func (l listing) kind() string {
	switch {
	case l.OwnedBy == vLLM:
		return vLLM
	// The Python binding names the same owner, but has echo and no metadata.
	case l.OwnedBy == llamaCpp && l.Meta.Vocabulary > 0:
		return llamaCpp
	}
	return openAI
}

// context leaves room for the token that every completion generates.
func (l listing) context() int {
	return cmp.Or(l.MaxModelLen, l.Meta.Context, l.ContextLength, assumedContext) - 1
}

// list returns the model of that name, or the server's only one for "".
func (c *client) list(ctx context.Context, name string) (listing, error) {
	var reply struct{ Data []listing }
	if err := c.call(ctx, modelsPath, nil, &reply); err != nil {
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
		return listing{}, c.nonsense("%s lists no model; load one, or correct %s", modelsPath, c.flag)
	case i < 0:
		return listing{}, &failure{kind: kindRejected, reason: fmt.Sprintf(
			"the server at %s holds %.300s; set --model to the one to use", c.flag, strings.Join(names, ", "))}
	}
	l := reply.Data[i]
	if base := slices.Index(names, l.Parent); base >= 0 {
		l.MaxModelLen = cmp.Or(l.MaxModelLen, reply.Data[base].MaxModelLen)
	}
	return l, nil
}

// process is what tells one run of a server from the next, so that new weights
// under an old name are noticed.
type process struct {
	// mark is empty where the server shows nothing of the kind.
	mark string
	// slots is how many requests llama.cpp works on at once.
	slots int
}

var startTime = regexp.MustCompile(`(?m)^process_start_time_seconds (\S+)$`)

func (c *client) process(ctx context.Context, l listing) (process, error) {
	switch l.kind() {
	case llamaCpp:
		var props struct {
			Slots int    `json:"total_slots"`
			Path  string `json:"model_path"`
			// Marker is drawn at random when the server starts.
			Marker string `json:"media_marker"`
		}
		err := c.call(ctx, "/props", nil, &props)
		return process{mark: props.Path + props.Marker, slots: props.Slots}, err
	case vLLM:
		// A gateway may hide this route, and the server is no worse for it.
		page, _ := c.exchange(ctx, "/metrics", nil)
		return process{mark: string(startTime.Find(page))}, nil
	}
	return process{}, nil
}
