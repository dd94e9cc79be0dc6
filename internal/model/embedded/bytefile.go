package embedded

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"exemplar/internal/model"
	"exemplar/internal/model/embedded/kernel"
)

// byteFormat changes with the layout of the 8-bit weights, and with anything in
// the way that they are made or checked.
const byteFormat = 6

// useBytes gives Logprobs 8-bit products, if they are faster on this CPU and keep
// the model accurate. It is called before the machine is shared.
func (m *machine) useBytes(ctx context.Context, sample []model.Token) error {
	set := m.workers[0].Set
	if !set.FastBytes {
		return nil
	}
	file := newByteFile(m.c, m.w, set, sample)
	data, err := file.read()
	if err != nil {
		if data, err = m.quantize(ctx, sample); err != nil {
			return err
		}
		// Without the file, the weights stay on the heap and are made at every start.
		if file.write(data) == nil {
			if mapped, err := file.read(); err == nil {
				data = mapped
			}
		}
	}
	if len(data) == m.w.byteSize(set) {
		m.w.attachBytes(set, data)
		m.precision = kernel.Byte
	}
	return nil
}

// byteSize is the room for all the 8-bit weights, their smoothings and the valueUnits.
func (w *weights) byteSize(set *kernel.Set) int {
	size := 4 * len(w.layers) * w.layers[0].value.Rows()
	for _, group := range w.groups() {
		size += 2 * 4 * group[0].Columns
		for _, matrix := range group {
			size += set.ByteSize(matrix)
		}
	}
	return size
}

// attachBytes points each matrix at its part of data.
func (w *weights) attachBytes(set *kernel.Set, data []byte) {
	take := func(size int) []byte {
		part := data[:size]
		data = data[size:]
		return part
	}
	floats := func(n int) []float32 { return unsafe.Slice((*float32)(unsafe.Pointer(&take(4 * n)[0])), n) }
	for _, group := range w.groups() {
		smoothing := kernel.Smoothing{Mean: floats(group[0].Columns), Gain: floats(group[0].Columns)}
		for _, matrix := range group {
			matrix.Smoothing, matrix.Bytes = smoothing, take(set.ByteSize(matrix))
		}
	}
	for i := range w.layers {
		w.layers[i].valueUnits = floats(w.layers[i].value.Rows())
	}
}

func (w *weights) detachBytes() {
	for _, matrix := range slices.Concat(w.groups()...) {
		matrix.Smoothing, matrix.Bytes = kernel.Smoothing{}, nil
	}
	for i := range w.layers {
		w.layers[i].valueUnits = nil
	}
}

// byteFile keeps what quantize returned, for later starts. The data is followed by
// a key, a digest of all that it was made from, and by its checksum.
type byteFile struct {
	// path is empty where the user has no cache folder.
	path string
	key  [sha256.Size]byte
}

func newByteFile(c *config, w *weights, set *kernel.Set, sample []model.Token) byteFile {
	f := byteFile{key: sha256.Sum256(fmt.Appendln(nil, byteFormat, *c, w.fingerprint, w.stamp, set.Name, sample))}
	if cache, err := os.UserCacheDir(); err == nil {
		f.path = filepath.Join(cache, "exemplar", "quantized", c.Type+"-"+w.fingerprint+"-"+set.Name)
	}
	return f
}

func (f byteFile) trailer(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(f.key[:], crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

// read maps the data for the life of the process.
func (f byteFile) read() ([]byte, error) {
	content, _, err := mapFile(f.path)
	if err != nil {
		return nil, err
	}
	size := max(len(content)-len(f.trailer(nil)), 0)
	if !slices.Equal(content[size:], f.trailer(content[:size])) {
		return nil, errors.Join(errors.New("the file is stale or damaged"), unix.Munmap(content))
	}
	return content[:size], nil
}

// write replaces the file, which other processes may have mapped. It does not wait
// for the disk, since read finds out if a crash has damaged the data.
func (f byteFile) write(data []byte) error {
	if f.path == "" {
		return errors.New("there is no cache folder")
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o755); err != nil {
		return err
	}
	lock := flock.New(f.path + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return errors.Join(errors.New("the file cannot be locked"), err)
	}
	defer lock.Close()

	part, err := os.Create(f.path + ".part")
	if err != nil {
		return err
	}
	_, dataErr := part.Write(data)
	_, trailerErr := part.Write(f.trailer(data))
	if err := errors.Join(dataErr, trailerErr, part.Close()); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	return os.Rename(part.Name(), f.path)
}
