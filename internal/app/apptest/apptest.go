// Package apptest runs the whole service inside a test.
package apptest

import (
	"regexp"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"exemplar/internal/app"
	"exemplar/internal/store/storetest"
)

// Serve starts the service with the default model, a new database and any more
// flags, and returns its URL once it answers. It stops when the test ends.
func Serve(t *testing.T, flags ...string) string {
	t.Helper()
	var options app.Options
	_, err := kong.Must(&options).Parse(append(flags, "--listen=127.0.0.1:0", "--data-dir="+t.TempDir(), "--database-url="+storetest.URL(t)))
	require.NoError(t, err)

	served, stopped := make(announcer, 1), make(chan struct{})
	go func() {
		defer close(stopped)
		err = app.Serve(t.Context(), options, "test", served)
	}()
	t.Cleanup(func() { <-stopped })
	select {
	case url := <-served:
		return url
	case <-stopped:
		require.FailNow(t, "the service did not start", err)
		return ""
	}
}

// announcer is a log that passes on the URL which the service says it serves.
type announcer chan string

var serving = regexp.MustCompile(`"msg":"serving","url":"([^"]+)"`)

func (a announcer) Write(line []byte) (int, error) {
	if m := serving.FindSubmatch(line); m != nil {
		a <- string(m[1])
	}
	return len(line), nil
}
