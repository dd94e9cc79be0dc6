package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/chromedp/cdproto/input"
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

func TestPolicy(t *testing.T) {
	for _, path := range []string{"/", "/assets/main.js"} {
		w := httptest.NewRecorder()
		web.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		assert.Equal(t, http.StatusOK, w.Code)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'")
		assert.NotContains(t, w.Header().Get("Content-Security-Policy"), "unsafe")
	}
}

func TestPlayground(t *testing.T) {
	url, browser := apptest.Serve(t), launch(t)
	for name, test := range map[string]func(tab){
		"sample": sample, "keyboard": keyboard, "pasted": pastedTests, "folder": folderAndReport, "kept": workIsKept,
		"causes": causesAreGiven, "text": textStaysText, "typed": casesAreShownAsTyped, "curl": longCurlRuns,
	} {
		t.Run(name, func(t *testing.T) { test(open(browser, t, url)) })
	}
}

const chosen = "ol.cases code"

func sample(p tab) {
	assert.Equal(p, rank.Rankers(), p.texts("#rankers label"))
	assert.Equal(p, lang.Names(), evaluate[[]string](p, `[...document.getElementById("language").options].slice(1).map(o => o.value)`))
	p.look("empty")
	p.press("Load the sample")
	p.await(".prompt", "def shorten")
	assert.NotEmpty(p, p.texts("[aria-label=coverage] .adds"))
	p.await(".origin", "a row of test_large")
	p.await(".skipped", "pasted:")
	p.await("[aria-label=given] .shade-3", "")
	p.look("sample")

	p.tick("free")
	p.await("[aria-label=free] .shade-4", "")
	assert.Equal(p, []string{"coverage", "free", "given"}, p.texts(".card h2"))
	assert.Equal(p, 1, evaluate[int](p, `new Set([...document.querySelectorAll(".card")].map(c => c.offsetTop)).size`), "side by side")
	p.look("three")

	before := len(p.texts(chosen))
	p.do(chromedp.Focus("#slider"), chromedp.KeyEvent(kb.Home))
	p.await(".figures", "of 16")
	assert.Less(p, len(p.texts(chosen)), before)
}

func keyboard(p tab) {
	// Past three links and two buttons to the cases; then past two buttons to the function, where Enter submits.
	p.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 6) + ">>> f(2)\r4\r>>> f(3)\r6\t\t\tf\r"))
	p.await("#stored", "Stored the coverage run")
	assert.ElementsMatch(p, []string{"f(2) == 4", "f(3) == 6"}, p.texts(chosen))
}

func pastedTests(p tab) {
	for _, paste := range []string{
		"import pytest\n\n@pytest.mark.parametrize('a, b, sum', [\n  (1,\n   2, 3),\n])\ndef test_add(a, b, sum):\n    assert add(a, b) == sum\n",
		"test.each([\n  [1, 2, 3],\n])('adds', (a, b, sum) => {\n  expect(add(a, b)).toBe(sum);\n});\n",
		"func TestAdd(t *testing.T) {\n\tfor _, tt := range []struct{ a, b, want int }{\n\t\t{1, 2, 3},\n\t} {\n" +
			"\t\tif got := add(tt.a, tt.b); got != tt.want {\n\t\t\tt.Errorf(\"got %d\", got)\n\t\t}\n\t}\n}\n",
		`{"input": "add(1, 2)", "output": "3"}` + "\n",
		`["add(1, 2) == 3"]`,
		"add(1, 2) == 3",
	} {
		p.fill("cases", paste)
		p.await(".card", "")
		assert.Equal(p, []string{"add(1, 2) == 3"}, p.texts(chosen), "%s\n%s", paste, p.texts(".card"))
	}
}

// drop lets go of a file or a folder over the page, as a file manager would.
func (p tab) drop(path string) {
	p.Helper()
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: step, X: 700, Y: 300, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1},
		})
		require.NoError(p, err)
	}
}

func folderAndReport(p tab) {
	dir := p.TempDir()
	files := fstest.MapFS{}
	for path, content := range map[string]string{
		"shop/shop.py": "def total(prices):\n    \"\"\"Add up the prices.\"\"\"\n    return SECRET\n\ndef tax(x):\n    return 0\n",
		"shop/tests/test_shop.py": "from shop import tax, total\n\ndef test_empty():\n    assert total([]) == 0\n\n" +
			"def test_two():\n    assert total([1, 2]) == 3\n\ndef test_tax():\n    assert tax(1) == 0\n",
		"shop/.venv/test_other.py": "def test_other():\n    assert total([9]) == 9\n",
		"shop/logo.png":            "\x89PNG",
		"shop/latin.py":            "# caf\xe9\n",
		"report.xml": `<testsuite><testcase classname="tests.test_shop" name="test_two"><failure message="assert 2 == 3">` +
			"tests/test_shop.py:7: AssertionError</failure></testcase></testsuite>",
	} {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	require.NoError(p, os.CopyFS(dir, files))

	p.fill("signature", "def left_over():")
	p.drop(filepath.Join(dir, "shop"))
	p.await("#offered", "total (shop/shop.py:1)")
	assert.Equal(p, []string{"2 files"}, p.texts("#file-list summary"))
	p.await("#file-list .error", "latin.py cannot be read as UTF-8")
	p.fill("offered", evaluate[string](p, `[...document.getElementById("offered").options].find(o => o.text.startsWith("total")).value`))
	p.await(".prompt", "Add up the prices.")
	assert.ElementsMatch(p, []string{"total([]) == 0", "total([1, 2]) == 3"}, p.texts(chosen))
	assert.NotContains(p, p.texts(".prompt")[0], "SECRET")
	p.await(".origin", "shop/tests/test_shop.py:7, in test_two")

	p.drop(filepath.Join(dir, "report.xml"))
	p.await("ol.cases li:has(.failed)", "total([1, 2]) == 3")
	p.look("retry")
	prompt := p.texts(".prompt")[0]
	p.do(chromedp.Reload())
	p.await(".prompt", prompt)
}

func workIsKept(p tab) {
	p.fill("description", "Mine.")
	p.fill("cases", "f(1) == 2")
	p.await(".prompt", "Mine.")
	p.press("Load the sample")
	p.press("Load the sample")
	p.do(chromedp.Reload())
	p.await(".prompt", "def shorten")
	p.press("Bring back my work")
	p.await(".prompt", "Mine.")
	assert.Equal(p, "f(1) == 2", p.value("cases"))

	p.fill("description", "Changed.")
	assert.True(p, evaluate[bool](p, `document.querySelector(".card button").disabled || document.querySelector(".prompt").textContent.includes("Changed.")`))
	p.await(".prompt", "Changed.")
	assert.Contains(p, p.copied("Copy prompt"), "Changed.")
}

func causesAreGiven(p tab) {
	p.fill("function", "f")
	p.fill("cases", "f(1) == 2\nf(1) == 3\nf(2) == 4")
	p.await(".warning", "")
	p.press("Left out")
	p.await("details:has(.conflict)", "Correct or remove the wrong one.f(1) == 2")
	p.fill("cases", "f(2) == 4")
	p.fill("example_budget", "1")
	p.await(".warning", "budget")
	p.look("warning")
	p.fill("token_budget", "1")
	p.await(".error", "token_budget")
	p.look("error")
	p.fill("seed", "seven")
	p.await(".error", "Seed: ")
}

func textStaysText(p tab) {
	const markup = `<img src=x onerror=alert(1)></pre>'$(exit 1)'`
	p.fill("description", markup)
	p.fill("signature", "def f(*a):")
	p.fill("examples", fmt.Sprintf(`[{"args": [12345678901234567890123, %q], "expected": 2.0, "id": "<b>"}]`, markup+strings.Repeat("a", 200)))
	p.press("Rank and store")
	p.await(".prompt", "f(12345678901234567890123, ")
	shown := p.texts(".prompt")[0]
	assert.Contains(p, shown, markup)
	assert.Equal(p, shown, p.copied("Copy prompt"))
	assert.True(p, evaluate[bool](p, `{ const e = document.querySelector(".prompt"); e.scrollWidth <= e.clientWidth }`), "it wraps")
	assert.Equal(p, shown, p.runCurl().Prompt)
	p.look("long")

	p.press("Runs")
	p.await(".run-list a", markup)
	assert.Empty(p, p.texts("main img"))
}

func casesAreShownAsTyped(p tab) {
	p.fill("function", "f")
	for language, text := range map[string]string{"python": `f('a\\b\n') == '"""'`, "go": `f("a/b\n") == "//"`} {
		p.fill("language", language)
		p.fill("cases", text)
		p.await(chosen+":has(span)", text)
		assert.Equal(p, []string{text}, p.texts(chosen))
	}
}

// runCurl gives the copied command to a shell, as pasting it would.
func (p tab) runCurl() (reply api.RankResponse) {
	shell := exec.CommandContext(p.Context(), "sh")
	shell.Stdin = strings.NewReader(p.copied("Copy curl"))
	out, err := shell.Output()
	require.NoError(p, err)
	require.NoError(p, json.Unmarshal(out, &reply))
	return reply
}

func longCurlRuns(p tab) {
	const cases = 3000
	var lines strings.Builder
	for i := range cases {
		fmt.Fprintf(&lines, "f(%d) == '%060d'\n", i, i)
	}
	p.tick("coverage")
	p.tick("given")
	p.fill("function", "f")
	p.fill("cases", lines.String())
	p.await(".figures", "of 3000")
	assert.Len(p, p.runCurl().Ranking, cases)
}
