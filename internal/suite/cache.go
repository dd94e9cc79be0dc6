package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/maypok86/otter/v2"

	"exemplar/internal/testcase"
)

// loweredBytesPerByte is about what a lowered file takes for each byte of its text.
const loweredBytesPerByte = 50

// cache holds lowered files and whole results. A nil cache holds nothing.
type cache struct {
	entries *otter.Cache[digest, cacheEntry]
}

type digest [sha256.Size]byte

type cacheEntry struct {
	value any
	bytes int64
}

func newCache(bytes int64) *cache {
	if bytes <= 0 {
		return nil
	}
	return &cache{otter.Must(&otter.Options[digest, cacheEntry]{
		MaximumWeight: uint64(bytes),
		Weigher:       func(_ digest, entry cacheEntry) uint32 { return uint32(min(entry.bytes, math.MaxUint32)) },
		// Upkeep runs in the caller, so that the cache starts no goroutine.
		Executor: func(task func()) { task() },
	})}
}

// key hashes a list of texts. Their lengths keep different lists apart.
func (c *cache) key(texts ...string) digest {
	if c == nil {
		return digest{}
	}
	hash := sha256.New()
	for _, text := range texts {
		hash.Write(binary.AppendUvarint(nil, uint64(len(text))))
		hash.Write([]byte(text))
	}
	return digest(hash.Sum(nil))
}

// resultKey returns the key of a result, which has one only if all files are in memory.
func (c *cache) resultKey(tenant string, files []File, query Query) (digest, bool) {
	if c == nil || slices.ContainsFunc(files, func(f File) bool { return f.Read != nil }) {
		return digest{}, false
	}
	texts := []string{"result", tenant, query.Source, query.Function, query.Signature, query.Language}
	for _, file := range files {
		texts = append(texts, file.Path, strconv.FormatBool(file.Named), strconv.FormatBool(file.Context), file.Text)
	}
	return c.key(texts...), true
}

func cached[T any](c *cache, key digest) (value T, found bool) {
	if c == nil {
		return value, false
	}
	entry, _ := c.entries.GetIfPresent(key)
	value, found = entry.value.(T)
	return value, found
}

func (c *cache) put(key digest, value any, bytes int64) {
	const entryBytes = 512
	if c != nil {
		c.entries.Set(key, cacheEntry{value, entryBytes + bytes})
	}
}

// resultBytes is about what a result keeps alive, which includes the files that its
// texts are cut from.
func resultBytes(files []File, result *Result) int64 {
	bytes := len(result.Skipped) * int(unsafe.Sizeof(Skip{}))
	for _, file := range files {
		bytes += 2 * len(file.Text)
	}
	for i := range result.Examples {
		e := &result.Examples[i]
		bytes += int(unsafe.Sizeof(testcase.Example{})) + len(e.Text) + len(e.Input) + len(e.Output) + len(e.Setup)*int(unsafe.Sizeof(""))
	}
	return int64(bytes)
}
