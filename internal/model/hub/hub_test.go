package hub_test

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model/hub"
)

func TestCutOffDownloadIsNotUsed(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer secret", r.Header.Get("Authorization"))
		if r.URL.Path != "/owner/name/resolve/v1/weights" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Length", "10")
		_, _ = w.Write([]byte("0123456789")[:5*requests.Add(1)])
	}))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_TOKEN", "secret")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())

	var progress strings.Builder
	repo, err := hub.Open("owner/name@v1", &progress)
	require.NoError(t, err)
	_, err = repo.File(t.Context(), "weights")
	require.ErrorContains(t, err, "download weights of owner/name: unexpected EOF")
	_, err = repo.File(t.Context(), "other")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = repo.File(t.Context(), "../weights")
	require.ErrorContains(t, err, "outside the model")

	for range 2 { // the second time from disk, with no hub
		path, err := repo.File(t.Context(), "weights")
		require.NoError(t, err)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, "0123456789", string(data))
		server.Close()
	}
	require.Contains(t, progress.String(), "100%")
}

func TestUnknownNameIsRefused(t *testing.T) {
	for _, name := range []string{"gpt2", "./missing/folder", "a/b@../c"} {
		_, err := hub.Open(name, nil)
		require.ErrorContains(t, err, "neither a folder nor a Hugging Face repo")
	}
}
