package hub_test

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model/hub"
)

const weights = "\x20\x00\x00\x00\x00\x00\x00\x00" + `{"w":{"data_offsets":[0,10]}}   ` + "0123456789"

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// open returns a repo on a hub of the test's own, and the folder of its cache.
func open(t *testing.T, handler http.HandlerFunc) (*hub.Repo, string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	cache := t.TempDir()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_TOKEN", "secret")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HOME", cache)
	t.Setenv("XDG_CACHE_HOME", cache)
	repo, err := hub.Open("owner/name@v1", nil)
	require.NoError(t, err)
	return repo, cache
}

func requireFile(t *testing.T, repo *hub.Repo, name, want string) string {
	path, err := repo.File(t.Context(), name)
	require.NoError(t, err)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, string(data))
	return path
}

func TestBadDownloadLeavesNothing(t *testing.T) {
	send := func(body string, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			_, _ = io.WriteString(w, body)
		}
	}
	damaged := strings.Replace(weights, "567", "000", 1)
	for says, handler := range map[string]http.HandlerFunc{
		"a web page":            send("<html>Log in</html>"),
		"no safetensors header": send("<html>Log in</html>", "Content-Type", "application/octet-stream"),
		"unexpected EOF":        send(weights[:45], "Content-Length", "50"),
		"45 bytes of 50":        send(weights[:45]),
		"its digest is":         send(damaged, "ETag", `"`+digest(weights)+`"`),
		"set HF_TOKEN":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"stalled":               func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"should be " + digest(weights): func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/cdn" {
				send(damaged, "ETag", digest(damaged))(w, r)
				return
			}
			w.Header().Set("X-Linked-Etag", digest(weights))
			http.Redirect(w, r, "/cdn", http.StatusFound)
		},
	} {
		t.Run(says, func(t *testing.T) {
			repo, cache := open(t, handler)
			if says == "stalled" {
				t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.05")
			}
			_, err := repo.File(t.Context(), "model.safetensors")
			require.ErrorContains(t, err, says)
			require.NoError(t, filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
				assert.True(t, entry.IsDir(), path)
				return err
			}))
		})
	}
}

func TestCutOffDownloadIsResumedOnceForAll(t *testing.T) {
	var requests atomic.Int32
	repo, _ := open(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		assert.Equal(t, "/owner/name/resolve/v1/model.safetensors", r.URL.Path)
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha1.Sum([]byte("blob 50\x00"+weights))))
		if requests.Add(1) == 1 {
			w.Header().Set("Content-Length", "50")
			_, _ = io.WriteString(w, weights[:45])
			return
		}
		assert.Equal(t, "bytes=45-", r.Header.Get("Range"))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
	})
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { requireFile(t, repo, "model.safetensors", weights) })
	}
	callers.Wait()
	require.EqualValues(t, 2, requests.Load())
}

func TestDamageInTheCacheIsRepaired(t *testing.T) {
	repo, _ := open(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"a": 1}`) })
	repo.Pin("pinned.json", digest(`{"a": 1}`))
	for name, damage := range map[string]string{"config.json": "<html>", "pinned.json": `{"a": 22}`} {
		requireFile(t, repo, name, `{"a": 1}`)
		path := requireFile(t, repo, name, `{"a": 1}`)
		require.NoError(t, os.WriteFile(path, []byte(damage), 0o644))
		requireFile(t, repo, name, `{"a": 1}`)
	}
}

func TestMissingFiles(t *testing.T) {
	var requests atomic.Int32
	repo, _ := open(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	})
	_, err := repo.File(t.Context(), "other")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = repo.File(t.Context(), "../weights")
	require.ErrorContains(t, err, "outside the model")
	t.Setenv("HF_HUB_OFFLINE", "1")
	_, err = repo.File(t.Context(), "other")
	require.ErrorContains(t, err, "HF_HUB_OFFLINE")
	require.EqualValues(t, 1, requests.Load())
}

func TestUnknownNameIsRefused(t *testing.T) {
	for _, name := range []string{"gpt2", "./missing/folder", "a/b@../c"} {
		_, err := hub.Open(name, nil)
		require.ErrorContains(t, err, "neither a folder nor a Hugging Face repo")
	}
}
