package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/internal/server"
)

func TestFilesAreChargedForWhatIsParsed(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *server.Options) { o.Limits.MaxMemory = 64 << 20 })
	const test = "from m import target\ndef test_it():\n    assert target(1) == 2\n"
	dense := "x = " + strings.Repeat("1,", 100_000)
	files := func(other string) []object {
		return []object{
			{"path": "m.py", "content": "def target(x): pass"},
			{"path": "test_m.py", "content": test},
			{"path": "test_other.py", "content": other},
		}
	}
	for range 2 { // a refusal leaves nothing wrong in the cache
		assert.Contains(t, s.do(t, "POST /rank", object{"function": "target", "files": files(test + dense)}).
			refused(t, http.StatusRequestEntityTooLarge), "files: hold more code")
		s.do(t, "POST /functions", object{"files": files(test + dense)}).refused(t, http.StatusRequestEntityTooLarge)
	}
	assert.Len(t, s.rank(t, object{"function": "target", "files": files(dense)}).Selected, 1, "a file that is only searched costs little")
	eventually(t, func() bool { return s.gauge(t, "request_memory_bytes") == 0 })
}
