package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"exemplar/api"
)

func TestTheFunctionsOfSomeFilesAreListed(t *testing.T) {
	s := start(t)
	files := []api.File{
		{Path: "shop.py", Content: "def unused():\n    pass\n\nclass Cart:\n    def total(self):\n        return 0\n"},
		{Path: "test_shop.py", Content: "from shop import Cart\n\ndef test_total():\n    assert Cart().total() == 0\n    assert tax(1) == 0\n"},
	}
	assert.Equal(t, []api.Function{
		{Name: "Cart.total", Path: "shop.py", Line: 5, Language: "python", Defined: true, Tested: true},
		{Name: "tax", Path: "test_shop.py", Line: 5, Language: "python", Tested: true},
		{Name: "unused", Path: "shop.py", Line: 1, Language: "python", Defined: true},
	}, decode[api.FunctionList](t, s.do(t, "POST /functions", object{"files": files}), http.StatusOK).Functions)

	assert.JSONEq(t, `{"functions": []}`, s.do(t, "POST /functions", `{"files": []}`).body)
	assert.Contains(t, s.do(t, "POST /functions", `{}`).refused(t, http.StatusBadRequest), "files: is required")
	assert.Contains(t, s.do(t, "POST /functions", `{"files": [{"content": "x"}]}`).refused(t, http.StatusBadRequest), "files[0].path")
}
