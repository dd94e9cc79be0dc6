package embedded

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

// config is the part of config.json that the forward pass depends on.
type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Layers     int     `json:"num_hidden_layers"`
	Hidden     int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	KVHeads    int     `json:"num_key_value_heads"`
	HeadSize   int     `json:"head_dim"`
	Vocabulary int     `json:"vocab_size"`
	Context    int     `json:"max_position_embeddings"`
	Epsilon    float32 `json:"rms_norm_eps"`
	Tied       bool    `json:"tie_word_embeddings"`
	EOS        firstID `json:"eos_token_id"`

	// transformers 4 writes the first two, and transformers 5 the third.
	Theta          float64 `json:"rope_theta"`
	RopeScaling    rope    `json:"rope_scaling"`
	RopeParameters rope    `json:"rope_parameters"`

	SlidingWindow bool `json:"use_sliding_window"`
	AttentionBias bool `json:"attention_bias"`
	MLPBias       bool `json:"mlp_bias"`
	Quantization  *struct {
		Method string `json:"quant_method"`
	} `json:"quantization_config"`
}

type rope struct {
	Type    string  `json:"rope_type"`
	OldType string  `json:"type"`
	Theta   float64 `json:"rope_theta"`
}

// firstID is a token id, or the first of a list.
type firstID model.Token

func (id *firstID) UnmarshalJSON(data []byte) error {
	var list []model.Token
	if jsontext.Value(data).Kind() != '[' {
		return json.Unmarshal(data, (*model.Token)(id))
	}
	err := json.Unmarshal(data, &list)
	if len(list) > 0 {
		*id = firstID(list[0])
	}
	return err
}

func readConfig(path string) (*config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var c config
	if err := json.Unmarshal(data, &c); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	c.KVHeads = cmp.Or(c.KVHeads, c.Heads)
	c.HeadSize = cmp.Or(c.HeadSize, c.Hidden/max(c.Heads, 1))
	c.Theta = cmp.Or(c.RopeParameters.Theta, c.Theta, 10000)
	if err := c.unsupported(); err != nil {
		return nil, fmt.Errorf("the embedded scorer does not support %w; serve this model with vLLM and pass --model-url", err)
	}
	return &c, nil
}

// unsupported names the first thing that the forward pass would get wrong.
func (c *config) unsupported() error {
	scaling := cmp.Or(c.RopeParameters.Type, c.RopeScaling.Type, c.RopeScaling.OldType, "default")
	switch {
	case c.Type != "llama" && c.Type != "qwen2":
		return fmt.Errorf("the architecture %q, only llama and qwen2", c.Type)
	case c.Activation != "silu":
		return fmt.Errorf("the activation %q", c.Activation)
	case scaling != "default":
		return fmt.Errorf("the rope scaling %q", scaling)
	case c.Quantization != nil:
		return fmt.Errorf("the quantization %q", c.Quantization.Method)
	case c.SlidingWindow:
		return errors.New("use_sliding_window")
	case c.AttentionBias || c.MLPBias:
		return errors.New("attention_bias or mlp_bias")
	case c.Layers < 2 || c.Context < 2 || c.KVHeads < 1 || c.Heads < 1 || c.Heads%c.KVHeads != 0:
		return fmt.Errorf("%d layers, %d positions and %d heads in %d groups", c.Layers, c.Context, c.Heads, c.KVHeads)
	case c.EOS < 0 || int(c.EOS) >= c.Vocabulary:
		return fmt.Errorf("an eos_token_id of %d in a vocabulary of %d", c.EOS, c.Vocabulary)
	}
	for _, size := range []int{c.Hidden, c.Inner, c.HeadSize, c.Vocabulary} {
		if size < 1 || size%kernel.Block != 0 {
			return fmt.Errorf("a dimension of %d, only multiples of %d", size, kernel.Block)
		}
	}
	return nil
}

// longestSequence leaves room for the token that Embed appends.
func (c *config) longestSequence() int { return c.Context - 1 }

func (c *config) queryWidth() int { return c.Heads * c.HeadSize }
func (c *config) keyWidth() int   { return c.KVHeads * c.HeadSize }

func (c *config) attentionScale() float32 { return float32(1 / math.Sqrt(float64(c.HeadSize))) }
