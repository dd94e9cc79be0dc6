package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
)

func shop() object {
	return object{"source": "shop.py", "function": "Cart.total", "files": []api.File{
		{Path: "shop.py", Content: "class Cart:\n    def total(self, tax=0):\n        return private_body\n\ndef total():\n    return 1\n"},
		{Path: "test_shop.py", Content: "\uFEFFimport pytest\r\nfrom shop import Cart, total\r\n\r\n" +
			"def test_empty():\r\n    assert Cart().total() == 0\r\n\r\n" +
			"def test_filled():\r\n    cart = Cart()\r\n    cart.add(2)\r\n    assert cart.total(tax=1) == 3\r\n\r\n" +
			"def test_other():\r\n    assert total() == 1\r\n"},
	}}
}

func TestFilesGiveCasesAndOnlyThoseAreStored(t *testing.T) {
	t.Parallel()
	s, request := start(t), shop()
	request["examples"] = []string{"Cart().total(5) == 5"}
	request["report"] = `<testsuite><testcase classname="test_shop" name="test_empty"><failure message="assert 9 == 0"/></testcase>` +
		`<testcase name="private_report"/></testsuite>`
	reply := s.rank(t, request)
	require.Len(t, reply.Selected, 3)
	assert.Contains(t, reply.Prompt, "class Cart:\n    def total(self, tax=0):")
	assert.NotContains(t, reply.Prompt, "total() == 1")
	assert.Equal(t, &api.Origin{Path: "test_shop.py", Line: 5, Kind: "assertion", Test: "test_empty", TestLine: 4}, entries(reply)[1].Origin)
	assert.True(t, entries(reply)[1].Failed.Failed)
	require.Len(t, reply.Skipped, 1)

	stored := s.do(t, "GET /runs/"+reply.RunID.String(), nil)
	assert.NotContains(t, stored.body, "private_")
	assert.NotContains(t, s.log.String(), "Cart")
	run := decode[api.Run](t, stored, http.StatusOK)
	assert.Equal(t, reply.Ranking, run.Response.Ranking)
	assert.Equal(t, reply.Prompt, s.rank(t, string(run.Request)).Prompt, "the stored request gives the same prompt")
}

func TestMistakesInFilesNameTheirCause(t *testing.T) {
	t.Parallel()
	s := start(t)
	for want, change := range map[string]object{
		"candidates are Cart.total":     {"function": "Cart.totl"},
		"elsewhere.py: it is not among": {"source": "elsewhere.py", "function": ""},
		"report: is empty":              {"report": ""},
		"files[0].path: is empty":       {"files": []api.File{{Content: "x"}}},
		"t.csv: line 2":                 {"files": []api.File{{Path: "t.csv", Content: "n,expected\n\"1,5\",2"}}, "source": "", "function": "", "signature": "def f(n: int):"},
	} {
		request := shop()
		for field, value := range change {
			request[field] = value
		}
		assert.Contains(t, s.do(t, "POST /rank", request).refused(t, http.StatusBadRequest), want)
	}
}
