package embedded

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
	"golang.org/x/sys/unix"

	"exemplar/internal/model/embedded/kernel"
	"exemplar/internal/model/hub"
)

// weights are a model's parameters. Matrices stay in the mapped file, so they
// take no time to load and are shared between processes.
type weights struct {
	embedding, head kernel.Weights
	norm            []float32
	layers          []layer
	// fingerprint tells these weights from others, wherever they came from.
	fingerprint string
	// stamp changes whenever the files are written.
	stamp string
}

type layer struct {
	attentionNorm, mlpNorm                 []float32
	query, key, value, out, gate, up, down kernel.Weights
	// bias is that of query, key and value in turn. Only Qwen2 has one.
	bias []float32
	// valueUnits comes with the 8-bit weights. It is the worth of one unit of each
	// feature of the values, when they are words.
	valueUnits []float32
}

func loadWeights(ctx context.Context, repo *hub.Repo, c *config) (*weights, error) {
	paths, err := weightFiles(ctx, repo)
	if err != nil {
		return nil, err
	}
	r := tensorReader{tensors: map[string]safetensors.TensorView{}, digest: sha256.New()}
	for _, path := range paths {
		if err := r.open(path); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}

	w := &weights{
		embedding: r.matrix("model.embed_tokens", c.Vocabulary, c.Hidden),
		norm:      r.vector("model.norm.weight", c.Hidden),
	}
	if w.head = w.embedding; !c.Tied {
		w.head = r.matrix("lm_head", c.Vocabulary, c.Hidden)
	}
	for i := 0; i < c.Layers && r.err == nil; i++ {
		prefix := fmt.Sprintf("model.layers.%d.", i)
		l := layer{
			attentionNorm: r.vector(prefix+"input_layernorm.weight", c.Hidden),
			mlpNorm:       r.vector(prefix+"post_attention_layernorm.weight", c.Hidden),
			query:         r.matrix(prefix+"self_attn.q_proj", c.queryWidth(), c.Hidden),
			key:           r.matrix(prefix+"self_attn.k_proj", c.keyWidth(), c.Hidden),
			value:         r.matrix(prefix+"self_attn.v_proj", c.keyWidth(), c.Hidden),
			out:           r.matrix(prefix+"self_attn.o_proj", c.Hidden, c.queryWidth()),
			gate:          r.matrix(prefix+"mlp.gate_proj", c.Inner, c.Hidden),
			up:            r.matrix(prefix+"mlp.up_proj", c.Inner, c.Hidden),
			down:          r.matrix(prefix+"mlp.down_proj", c.Hidden, c.Inner),
		}
		if c.Type == "qwen2" {
			l.bias = slices.Concat(
				r.vector(prefix+"self_attn.q_proj.bias", c.queryWidth()),
				r.vector(prefix+"self_attn.k_proj.bias", c.keyWidth()),
				r.vector(prefix+"self_attn.v_proj.bias", c.keyWidth()))
		}
		w.layers = append(w.layers, l)
	}
	w.stamp = r.stamp
	w.fingerprint = fmt.Sprintf("%x", r.digest.Sum(nil)[:6])
	return w, r.err
}

// weightFiles returns the model's one file, or else its shards.
func weightFiles(ctx context.Context, repo *hub.Repo) ([]string, error) {
	path, singleErr := repo.File(ctx, "model.safetensors")
	if singleErr == nil {
		return []string{path}, nil
	}
	path, err := repo.File(ctx, "model.safetensors.index.json")
	if err != nil {
		return nil, singleErr
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	paths := slices.Compact(slices.Sorted(maps.Values(index.Shards)))
	for i, name := range paths {
		if paths[i], err = repo.File(ctx, name); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// tensorReader keeps its first error, and returns empty tensors after it.
type tensorReader struct {
	tensors map[string]safetensors.TensorView
	digest  hash.Hash
	stamp   string
	err     error
}

// mapFile maps a file, until the data is given to unix.Munmap.
func mapFile(path string) ([]byte, fs.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	if stat.Size() == 0 {
		return nil, nil, errors.New("the file is empty")
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(stat.Size()), unix.PROT_READ, unix.MAP_SHARED)
	return data, stat, err
}

// open maps a file for the life of the process.
func (r *tensorReader) open(path string) error {
	data, stat, err := mapFile(path)
	if err != nil {
		return err
	}
	r.stamp += fmt.Sprintln(stat.Size(), stat.ModTime().UnixNano())
	tensors, err := safetensors.Deserialize(data)
	if err != nil {
		return fmt.Errorf("it is cut short or is not safetensors: %w", err)
	}
	for _, t := range tensors.Tensors() {
		r.tensors[t.Name] = t.TensorView
	}
	return nil
}

// find returns a tensor of the given shape, and a way to read its elements.
func (r *tensorReader) find(name string, shape ...uint64) (t safetensors.TensorView, at func(i int) float32) {
	if r.err != nil {
		return t, nil
	}
	t, ok := r.tensors[name]
	data := t.Data()
	switch {
	case !ok:
		r.err = fmt.Errorf("the weights lack the tensor %s", name)
	case !slices.Equal(t.Shape(), shape):
		r.err = fmt.Errorf("tensor %s has the shape %v, but config.json implies %v", name, t.Shape(), shape)
	case t.DType() == safetensors.BF16:
		at = func(i int) float32 { return kernel.Float32(binary.LittleEndian.Uint16(data[2*i:])) }
	case t.DType() == safetensors.F16:
		at = func(i int) float32 { return float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32() }
	case t.DType() == safetensors.F32:
		at = func(i int) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:])) }
	default:
		r.err = fmt.Errorf("tensor %s is of type %s; only BF16, F16 and F32 are supported", name, t.DType())
	}
	// Training changes every part of a tensor, so its start identifies it.
	r.digest.Write(data[:min(len(data), 4096)])
	return t, at
}

func (r *tensorReader) vector(name string, size int) []float32 {
	_, at := r.find(name, uint64(size))
	if at == nil {
		return nil
	}
	values := make([]float32, size)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

// matrix rounds weights of any other type to bfloat16.
func (r *tensorReader) matrix(module string, rows, columns int) kernel.Weights {
	t, at := r.find(module+".weight", uint64(rows), uint64(columns))
	w := kernel.Weights{Columns: columns}
	switch {
	case at == nil:
	case t.DType() == safetensors.BF16:
		w.Data = unsafe.Slice((*uint16)(unsafe.Pointer(&t.Data()[0])), rows*columns)
	default:
		w.Data = make([]uint16, rows*columns)
		for i := range w.Data {
			w.Data[i] = uint16((math.Float32bits(at(i)) + 0x8000) >> 16)
		}
	}
	return w
}
