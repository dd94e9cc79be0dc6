package mlp

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A network file is, in little-endian order: the magic text; the version, the
// width and the length of the embedding's name as uint32; that name; each
// layer's weights and bias as float32; and the SHA-256 of all that.
const (
	magic      = "EXEMPLAR-MLP"
	version    = 1
	headerSize = len(magic) + 12

	maxWidth     = 16384
	maxEmbedding = 1024
)

// MaxFileSize is more than the bytes of any network file.
const MaxFileSize = 17 << 20

// ErrBadFile is wrapped by every refusal of a file's contents.
var ErrBadFile = errors.New("unusable network file")

// Bytes returns the network as a file.
func (n *Network) Bytes() []byte {
	file := []byte(magic)
	for _, v := range []int{version, n.Width(), len(n.embedding)} {
		file = binary.LittleEndian.AppendUint32(file, uint32(v))
	}
	file = append(file, n.embedding...)
	for _, tensor := range n.tensors() {
		for _, v := range tensor {
			file = binary.LittleEndian.AppendUint32(file, math.Float32bits(v))
		}
	}
	sum := sha256.Sum256(file)
	return append(file, sum[:]...)
}

// Read reads a network file, and no more than MaxFileSize bytes of anything.
func Read(r io.Reader) (*Network, error) {
	file, err := io.ReadAll(io.LimitReader(r, MaxFileSize))
	if err != nil {
		return nil, fmt.Errorf("read the network: %w", err)
	}
	n, err := parse(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadFile, err)
	}
	return n, nil
}

func parse(file []byte) (*Network, error) {
	if !bytes.HasPrefix(file, []byte(magic)) {
		return nil, errors.New("it was not written by `exemplar train` or exported from /models")
	}
	if len(file) < headerSize+sha256.Size {
		return nil, errors.New("it is cut short")
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(file[len(magic)+4*i:])) }
	if v := field(0); v != version {
		return nil, fmt.Errorf("its format is version %d, and this program reads version %d", v, version)
	}
	end := len(file) - sha256.Size
	if sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return nil, errors.New("its checksum does not match, so it is damaged or cut short")
	}
	width, nameSize, body := field(1), field(2), file[headerSize:end]
	if err := checkWidth(width); err != nil {
		return nil, err
	}
	sizes, count := widths(width), 0
	for i, out := range sizes[1:] {
		count += (sizes[i] + 1) * out
	}
	if len(body) != nameSize+4*count {
		return nil, errors.New("its length does not match its header")
	}
	n := &Network{embedding: string(body[:nameSize])}
	if err := checkEmbedding(n.embedding); err != nil {
		return nil, err
	}
	for i, out := range sizes[1:] {
		n.layers = append(n.layers, dense{newMatrix(sizes[i], out), make([]float32, out)})
	}
	body = body[nameSize:]
	for _, tensor := range n.tensors() {
		for i := range tensor {
			tensor[i], body = math.Float32frombits(binary.LittleEndian.Uint32(body)), body[4:]
		}
		if !finite(tensor) {
			return nil, errors.New("a weight is not a finite number")
		}
	}
	return n, nil
}

// tensors lists the network's numbers in the file's order.
func (n *Network) tensors() [][]float32 {
	var all [][]float32
	for _, layer := range n.layers {
		all = append(all, layer.weights.Data, layer.bias)
	}
	return all
}

func checkWidth(width int) error {
	if width < 1 || width > maxWidth {
		return fmt.Errorf("the states have a width of %d, which is not from 1 to %d", width, maxWidth)
	}
	return nil
}

func checkEmbedding(name string) error {
	if name == "" || len(name) > maxEmbedding || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the name of the embedding source is not 1 to %d bytes of printable text", maxEmbedding)
	}
	return nil
}
