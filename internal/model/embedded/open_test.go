package embedded

import (
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
)

// useHub points downloads at handler, and at an empty cache.
func useHub(t *testing.T, handler http.HandlerFunc) {
	hub := httptest.NewServer(handler)
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
}

func TestDefaultModelIsAsTheBinarySays(t *testing.T) {
	s, err := Open(t.Context(), "", nil)
	require.NoError(t, err)
	before := s.Info()
	after, err := s.Check(t.Context())
	require.NoError(t, err)
	require.Equal(t, after, before)

	require.NoError(t, s.readSmallFiles(t.Context()))
	require.Equal(t, s.config, defaultConfig())
}

func TestTokensNeedNoDownload(t *testing.T) {
	useHub(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("asked for %s", r.URL) })
	s, err := Open(t.Context(), "", nil)
	require.NoError(t, err)
	tokens, err := s.Tokenize(t.Context(), []string{"def add"})
	require.NoError(t, err)
	pieces, err := s.Spell(t.Context(), tokens[0])
	require.NoError(t, err)
	require.Equal(t, []string{"def", " add"}, pieces)
	require.Equal(t, 8191, s.Info().Context)
}

func TestTinyWeightsComeWhenNeeded(t *testing.T) {
	var published atomic.Bool
	useHub(t, func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		if name == "model.safetensors" && !published.Load() {
			name = "missing"
		}
		http.ServeFile(w, r, path.Join(tinyFolder, name))
	})
	waiting, err := Open(t.Context(), "tiny/qwen2", nil)
	require.NoError(t, err)
	warmed, err := Open(t.Context(), "tiny/qwen2", nil)
	require.NoError(t, err)
	_, err = waiting.Check(t.Context())
	require.ErrorIs(t, err, model.ErrNotReady)
	require.ErrorContains(t, warmed.Warm(t.Context()), "model.safetensors")

	published.Store(true)
	_, err = warmed.Check(t.Context())
	require.ErrorIs(t, err, model.ErrNotReady, "only Warm loads, once it has been called")
	require.ErrorContains(t, err, "model.safetensors")
	_, err = waiting.Embed(t.Context(), [][]model.Token{{1, 2}})
	require.NoError(t, err)
	require.NoError(t, warmed.Warm(t.Context()))
	info, err := warmed.Check(t.Context())
	require.NoError(t, err)
	require.Equal(t, waiting.Info(), info)
}
