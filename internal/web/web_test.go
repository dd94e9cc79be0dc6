package web_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/app/apptest"
	"exemplar/internal/lang"
	"exemplar/internal/rank"
	"exemplar/internal/web"
)

// docs/web.md says how docs/web.png is made with it.
var screenshots = flag.String("screenshots", "", "a folder to save pictures of the page in")

// look checks that the view fits a wide and a narrow screen, and saves its pictures if asked.
func (p tab) look(name string) {
	for _, width := range []int64{375, 1360} {
		p.do(chromedp.EmulateViewport(width, 820))
		assert.LessOrEqual(p, evaluate[int64](p, "document.documentElement.scrollWidth"), width, "%s scrolls sideways", name)
		if *screenshots == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			require.NoError(p, err)
			png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
			require.NoError(p, err)
			require.NoError(p, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%d.png", name, scheme, width)), png, 0o644))
		}
	}
}

func TestPolicy(t *testing.T) {
	for _, path := range []string{"/", "/assets/main.js"} {
		w := httptest.NewRecorder()
		web.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		assert.Equal(t, http.StatusOK, w.Code)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
		assert.NotContains(t, w.Header().Get("Content-Security-Policy"), "unsafe")
	}
}

func TestPage(t *testing.T) {
	url, browser := apptest.Serve(t), launch(t)
	for _, tt := range []struct {
		name string
		test func(tab)
	}{{"sample", sample}, {"keyboard", keyboard}, {"text", textStaysText}, {"runs", runs}} {
		t.Run(tt.name, func(t *testing.T) { tt.test(open(browser, t, url)) })
	}
}

func sample(p tab) {
	assert.Equal(p, rank.Rankers(), p.texts("#rankers label"))
	assert.Equal(p, lang.Names(), evaluate[[]string](p, `[...document.getElementById("language").options].map(o => o.value)`))
	p.look("empty")
	p.press("Load the sample")
	p.await(".prompt", "def shorten")
	assert.Equal(p, []string{"hybrid", "free"}, p.texts(".card h2"))
	assert.NotEmpty(p, p.texts("[aria-label=hybrid] .adds"))
	assert.NotEmpty(p, p.texts("[aria-label=free] .cases .shade-3"))
	p.look("sample")

	p.press("Left out")
	p.await("details li:has(.conflict)", "shorten(1250) == '1.3k'")
	p.await("details li:has(.duplicate)", `shorten(1200) == "1.2k"`)

	chosen := len(p.texts("ol.cases li"))
	p.do(chromedp.Focus("#slider"), chromedp.KeyEvent(kb.PageDown))
	p.await(".figures", "of "+evaluate[string](p, `document.getElementById("budget").value`))
	assert.Less(p, len(p.texts("ol.cases li")), chosen)
	p.do(chromedp.KeyEvent(kb.Home))
	p.await(".error", "token_budget")

	p.press("Runs")
	p.await("#runs", "No runs yet")
}

func keyboard(p tab) {
	// Past three links and the sample's button; then from the cases to the budget, where Enter submits.
	p.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 5) + "Double it.\tdef f(n):\t>>> f(2)\r4\r\rf(3) == 6\t\t\t\t\r"))
	p.await(".prompt", "f(3) == 6")
	assert.Contains(p, p.texts(".prompt")[0], "f(2) == 4")
}

func textStaysText(p tab) {
	const markup = `<img src=x onerror=alert(1)></pre>'$(exit 1)'`
	p.fill("description", markup)
	p.fill("signature", "def f(*a):")
	p.fill("cases", fmt.Sprintf(`[{"args": [12345678901234567890123, %q], "expected": 2.0, "id": "<b>"}]`, markup+strings.Repeat("a", 80)))
	p.fill("budget", "400")
	p.press("Rank and store")
	p.await(".prompt", "f(12345678901234567890123, ")
	shown := p.texts(".prompt")[0]
	assert.Contains(p, shown, markup)
	assert.Equal(p, shown, p.copied("Copy prompt"))
	p.look("long")

	out, err := exec.CommandContext(p.Context(), "sh", "-c", p.copied("Copy curl")).Output()
	require.NoError(p, err)
	var reply api.RankResponse
	require.NoError(p, json.Unmarshal(out, &reply))
	assert.Equal(p, shown, reply.Prompt)

	p.press("Runs")
	p.await(".run-list a", markup)
	assert.Empty(p, p.texts("main img"))

	p.press("Playground")
	p.fill("cases", `[{"args": [1]`)
	p.press("Rank and store")
	p.await(".error", "not valid JSON")
}

func runs(p tab) {
	client, err := api.NewClientWithResponses(evaluate[string](p, "location.origin"))
	require.NoError(p, err)
	for i := range 51 {
		reply, err := client.RankWithResponse(p.Context(), api.RankRequest{
			Description: fmt.Sprint("Run ", i, "."), Ranker: rank.Given, Examples: []api.Example{{Text: "f(1,\n  2) == 3"}},
		})
		require.NoError(p, err)
		require.Equal(p, http.StatusOK, reply.StatusCode())
	}
	p.press("Runs")
	p.await(".run-list", "Run 50.")
	assert.Len(p, p.texts(".run-list li"), 50)
	p.press("Show older runs")
	p.await(".run-list", "Run 0.")

	p.press("Run 50.")
	p.press("Passed")
	p.await("[aria-pressed=true]", "Passed")
	p.look("run")
	p.press("Runs")
	p.await(".rates li", "given100% 1 of 1")
	p.look("runs")

	p.press("Run 50.")
	p.press("Open in the playground")
	p.await("#results .prompt", "f(1,\n  2) == 3")

	p.press("Runs")
	p.press("Run 50.")
	evaluate[bool](p, "window.confirm = () => true; true")
	p.press("Delete")
	p.await(".run-list", "Run 49.")
	assert.NotContains(p, p.texts(".run-list a"), "Run 50.")
}

func TestPageAsksForAKey(t *testing.T) {
	const key = "a-key-for-this-test-only"
	p := open(launch(t), t, apptest.Serve(t, "--api-keys=team:"+key)+"/#/runs")
	p.await("dialog[open]", "needs an API key")
	p.look("key")
	p.do(chromedp.KeyEvent("wrong\r"))
	p.await("dialog[open]", "That key was refused.")
	p.press("Cancel")
	p.await(".error", "the API key is wrong")

	p.press("Playground")
	p.fill("description", "Do it.")
	p.press("Rank and store")
	p.do(chromedp.WaitVisible("#key"), chromedp.KeyEvent(key+"\r"))
	p.await(".prompt", "Do it.")
	command := p.copied("Copy curl")
	assert.Contains(t, command, "$EXEMPLAR_KEY")
	assert.NotContains(t, command, key)
}
