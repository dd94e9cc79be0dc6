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
	"strings"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres"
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
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "bin/", Typeflag: tar.TypeDir, Mode: 0o755}))
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "bin/postgres", Size: 2, Mode: 0o755}))
	_, err = files.Write([]byte("ok"))
	require.NoError(t, errors.Join(err, files.Close(), packed.Close(), zipped.Close()))
	return jar.Bytes()
}

func TestInstallIsWholeOrNothing(t *testing.T) {
	jar := smallJar(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, ".sha256"):
			fmt.Fprintf(w, "%x", sha256.Sum256(jar))
		case strings.HasPrefix(r.URL.Path, "/cut"):
			w.Header().Set("Content-Length", strconv.Itoa(len(jar)))
			_, _ = w.Write(jar[:len(jar)/2])
		case strings.HasPrefix(r.URL.Path, "/altered"):
			_, _ = w.Write(make([]byte, len(jar)))
		default:
			_, _ = w.Write(jar)
		}
	}))
	defer server.Close()
	cache := t.TempDir()
	dir := filepath.Join(cache, "postgres")
	from := func(path string) error {
		return install(t.Context(), embeddedpostgres.DefaultConfig().BinaryRepositoryURL(server.URL+path), dir)
	}

	assert.ErrorContains(t, from("/cut"), "EOF")
	assert.ErrorContains(t, from("/altered"), "checksum")
	left, err := os.ReadDir(cache)
	require.NoError(t, err)
	assert.Empty(t, left)

	require.NoError(t, from("/whole"))
	content, err := os.ReadFile(filepath.Join(dir, "bin", "link"))
	require.NoError(t, err)
	assert.Equal(t, "ok", string(content))
}
