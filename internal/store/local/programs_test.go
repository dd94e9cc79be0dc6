package local

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
)

func smallJar(t *testing.T) []byte {
	var jar bytes.Buffer
	zipped := zip.NewWriter(&jar)
	entry, err := zipped.Create("postgres.txz")
	require.NoError(t, err)
	packed, err := xz.NewWriter(entry)
	require.NoError(t, err)
	files := tar.NewWriter(packed)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "bin/link", Typeflag: tar.TypeSymlink, Linkname: "postgres"}))
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "bin/", Typeflag: tar.TypeDir}))
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "bin/postgres", Size: 2}))
	_, err = files.Write([]byte("ok"))
	require.NoError(t, errors.Join(err, files.Close(), packed.Close(), zipped.Close()))
	return jar.Bytes()
}

func TestInstallIsWholeOrNothing(t *testing.T) {
	jar := smallJar(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(jar)))
		switch r.URL.Path {
		case "/cut":
			_, _ = w.Write(jar[:len(jar)/2])
		case "/altered":
			_, _ = w.Write(make([]byte, len(jar)))
		default:
			_, _ = w.Write(jar)
		}
	}))
	defer server.Close()
	cache := t.TempDir()
	dir, sum := filepath.Join(cache, "postgres"), fmt.Sprintf("%x", sha256.Sum256(jar))

	assert.ErrorContains(t, install(t.Context(), server.URL+"/cut", sum, dir, nil), "EOF")
	assert.ErrorContains(t, install(t.Context(), server.URL+"/altered", sum, dir, nil), "checksum")
	left, err := os.ReadDir(cache)
	require.NoError(t, err)
	assert.Empty(t, left)

	require.NoError(t, install(t.Context(), server.URL+"/whole", sum, dir, nil))
	content, err := os.ReadFile(filepath.Join(dir, "bin", "link"))
	require.NoError(t, err)
	assert.Equal(t, "ok", string(content))
}
