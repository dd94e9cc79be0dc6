package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/app/apptest"
)

// store makes a run through the API. The key may be empty.
func store(t testing.TB, url, key, body string) (reply api.RankResponse) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/rank", strings.NewReader(body))
	require.NoError(t, err)
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.StatusCode, string(answer))
	require.NoError(t, json.Unmarshal(answer, &reply))
	return reply
}

func numbered(i int) string {
	return fmt.Sprintf(`{"description": "Run %d.", "function": "f%d", "ranker": %q, "examples": []}`, i, i%10, []string{"given", "shortest"}[i%2])
}

func TestRunsAreFoundAndJudged(t *testing.T) {
	url := apptest.Serve(t)
	p := open(launch(t), t, url+"/#/runs")
	p.await("#runs", "No runs yet")
	var ids []string
	for i := range 90 {
		ids = append(ids, store(t, url, "", numbered(i)).RunID.String())
	}
	p.press("Runs")
	p.await(".run-list", ids[89])
	assert.Len(t, p.texts(".run-list li"), 50)

	p.press("Older runs")
	p.await(".run-list", "Run 0.")
	p.press("f3Run 3.")
	p.press("Passed")
	p.await("[aria-pressed=true]", "Passed")
	evaluate[bool](p, "history.back(); true")
	p.await(".rates li", "shortest100% 1 of 1")
	assert.True(t, evaluate[bool](p, `{ const top = document.querySelector(".run-list .passed").getBoundingClientRect().top; scrollY > 0 && top > 0 && top < innerHeight }`),
		"the list is where it was left")

	p.do(chromedp.Focus("#filter-function"), chromedp.KeyEvent("f3\r"))
	p.await(".run-list li:first-child", "Run 83.")
	assert.Len(t, p.texts(".run-list li"), 9)
	p.look("runs")
	p.do(chromedp.Focus("#filter-passed"), chromedp.KeyEvent(kb.ArrowDown))
	p.await(".run-list li:only-child", "Run 3.")
	p.do(chromedp.Reload())
	p.await(".run-list li:only-child", "Run 3.")
	assert.Equal(t, "f3", p.value("filter-function"))
	p.do(chromedp.Focus("#filter-ranker"), chromedp.KeyEvent(kb.End))
	p.await("#runs", "No run matches")

	p.press("Runs")
	p.await(".run-list", ids[89])
	p.do(chromedp.Focus("#filter-function"), chromedp.KeyEvent(ids[88]+"\r"))
	p.await(".description", "Run 88.")
	evaluate[bool](p, "window.confirm = () => true; true")
	p.press("Delete")
	p.await(".run-list", "Run 87.")
	assert.NotContains(t, p.texts(".run-list")[0], ids[88])
}

func TestARunOpensInThePlaygroundWithTheSamePrompt(t *testing.T) {
	url, browser := apptest.Serve(t), launch(t)
	const examples = `["f(1) == 2", "f(2) == 3", "f(3) == 4", "f(4) == 5", "f(5) == 6", {"text": "f(6) == 7", "covers": ["six"]},
		{"args": [12345678901234567890123], "expected": {"2": 1.0, "1": 2}, "pinned": true}]`
	for name, settings := range map[string]string{
		"own template": `"examples": ` + examples + `, "ranker": "random", "seed": 9007199254740993, "max_examples": 4,
			"template": {"before": "<<\n", "after": "\n>>"}`,
		"limits": `"examples": ["f(1) === 2", "f(-2) === -1", "f(0) === 1", "f(9) === 10"], "ranker": "coverage", "token_budget": 90, "example_budget": 16, "template": "chat", "layout": "table",
			"budget_tokenizer": "cl100k_base", "language": "javascript", "deadline_ms": null`,
		"files": `"files": [{"path": "test_f.py", "content": "def test_f():\n    x = []\n    f(x)\n    assert x == [1]\n"}], "ranker": "given"`,
	} {
		t.Run(name, func(t *testing.T) {
			reply := store(t, url, "", `{"description": "Add one.", "function": "f", `+settings+`}`)
			p := open(browser, t, url+"/#/runs/"+reply.RunID.String())
			p.await("#runs .prompt", reply.Prompt)
			p.look("run")
			p.press("Open in the playground")
			p.await("#results .card", "")
			assert.Equal(t, []string{reply.Prompt}, p.texts("#results .prompt"), p.texts("#results"))
		})
	}
}

func TestKeysAndTenants(t *testing.T) {
	url := apptest.Serve(t, "--api-keys=red:key-of-red,blue:key-of-blue")
	store(t, url, "key-of-blue", `{"function": "of_blue", "examples": []}`)
	for i := range 51 {
		store(t, url, "key-of-red", numbered(i))
	}
	p := open(launch(t), t, url+"/#/runs")
	p.glimpse("dialog[open]", "needs an API key")
	p.look("key")
	p.do(chromedp.KeyEvent("wrong\r"))
	p.glimpse("dialog[open]", "That key was refused.")
	p.press("Cancel")
	p.await(".error", "needs an API key")
	p.press("Forget key")
	p.glimpse("dialog[open]", "Its operator")
	p.press("Cancel")
	p.press("Sign in")
	p.do(chromedp.WaitVisible("#key"), chromedp.KeyEvent("key-of-red\r"))
	p.await("#tenant", "red")
	p.press("Older runs")
	p.await(".run-list", "Run 0.")

	p.press("Change key")
	p.do(chromedp.WaitVisible("#key"), chromedp.KeyEvent("key-of-blue\r"))
	p.await("#tenant", "blue")
	assert.Equal(t, []string{"of_blue"}, p.texts(".run-list a"))
	assert.Equal(t, "#/runs", evaluate[string](p, "location.hash"))
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	url := apptest.Serve(t, "--rate-limit=1")
	store(t, url, "", numbered(1))
	p := open(launch(t), t, url+"/#/runs")
	p.await(".run-list", "Run 1.")
	p.await("#runs", "No feedback yet")
}
