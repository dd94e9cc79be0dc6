package hub

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
)

var errDamaged = errors.New("the file is damaged or cut short")

// digestTag matches the ETags that are digests: a large file's SHA-256, or a
// small one's id in git.
var digestTag = regexp.MustCompile(`^(?:W/)?"?([0-9a-f]{64}|[0-9a-f]{40})"?$`)

// statedDigest returns the digest that the hub gives for a file, or "".
func statedDigest(header http.Header) string {
	match := digestTag.FindStringSubmatch(cmp.Or(header.Get("X-Linked-Etag"), header.Get("ETag")))
	if match == nil {
		return ""
	}
	return match[1]
}

// checkCached judges a file from an earlier download. Hashing weights is slow,
// so a stamp beside the file says that it has passed as it now is.
func checkCached(path, digest string) error {
	stat, err := os.Stat(path)
	if err != nil {
		return err
	}
	stamp := fmt.Sprintln(stat.Size(), stat.ModTime().UnixNano(), digest)
	stampPath := path + ".verified"
	if saved, _ := os.ReadFile(stampPath); string(saved) == stamp {
		return nil
	}
	if err := checkDownload(path, filepath.Ext(path), digest); err != nil {
		return err
	}
	// In a read-only cache the file is judged at every start.
	_ = os.WriteFile(stampPath, []byte(stamp), 0o644)
	return nil
}

// checkDownload judges a file by its digest, or by its format if that is "".
func checkDownload(path, extension, digest string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	switch {
	case digest != "":
		return checkDigest(file, stat.Size(), digest)
	case extension == ".safetensors":
		return checkTensors(file, stat.Size())
	case extension == ".json":
		if json.NewDecoder(file).Decode(new(json.RawMessage)) != nil {
			return fmt.Errorf("%w: it is not JSON", errDamaged)
		}
	}
	return nil
}

func checkDigest(file io.Reader, size int64, want string) error {
	hash := sha256.New()
	if len(want) == hex.EncodedLen(sha1.Size) {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", size)
	}
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("%w: its digest is %s, and should be %s", errDamaged, got, want)
	}
	return nil
}

// checkTensors confirms that a safetensors file is as long as its header says.
func checkTensors(file io.Reader, size int64) error {
	var headerSize int64
	var tensors map[string]struct {
		Offsets [2]int64 `json:"data_offsets"`
	}
	err := binary.Read(file, binary.LittleEndian, &headerSize)
	if err != nil || json.NewDecoder(io.LimitReader(file, headerSize)).Decode(&tensors) != nil {
		return fmt.Errorf("%w: it has no safetensors header", errDamaged)
	}
	var end int64
	for _, tensor := range tensors {
		end = max(end, tensor.Offsets[1])
	}
	if want := int64(binary.Size(headerSize)) + headerSize + end; want != size {
		return fmt.Errorf("%w: it has %d bytes of %d", errDamaged, size, want)
	}
	return nil
}
