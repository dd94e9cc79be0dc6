package diskcache

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"
)

// ResultsDir is where commands keep slow results, unless told otherwise.
func ResultsDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "exemplar", "problems"), err
}

// Memo returns the value kept in dir under key, or computes and keeps it. The key
// must hold all that the value depends on; both travel as JSON. An empty dir
// keeps nothing, a failure is never kept, and a damaged file is computed again.
func Memo[T any](dir string, key any, compute func() (T, error)) (T, error) {
	if dir == "" {
		return compute()
	}
	var value T
	hash := sha256.New()
	if err := json.MarshalWrite(hash, key, json.Deterministic(true)); err != nil {
		return value, fmt.Errorf("name a cached result: %w", err)
	}
	path := filepath.Join(dir, fmt.Sprintf("%x.json", hash.Sum(nil)))
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &value) == nil {
		return value, nil
	}
	value, err := compute()
	if err != nil {
		return value, err
	}
	if err := writeJSON(path, value); err != nil {
		return value, fmt.Errorf("cache a result: %w", err)
	}
	return value, nil
}

func writeJSON(path string, value any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o600)
}
