package web_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	neturl "net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/app/apptest"
)

// gateway serves the service under a path prefix and another host's name, with faults.
type gateway struct {
	*httptest.Server
	page string
	// fault sees each request, and answers it in the service's place by returning true.
	fault atomic.Pointer[fault]
}

type fault func(w http.ResponseWriter, r *http.Request, body string) bool

func newGateway(t *testing.T, service string) *gateway {
	const prefix = "/tools/exemplar"
	target, err := neturl.Parse(service)
	require.NoError(t, err)
	proxy, g := httputil.NewSingleHostReverseProxy(target), &gateway{}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // the page hung up
	g.Server = httptest.NewServer(http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if f := g.fault.Load(); f == nil || !(*f)(w, r, string(body)) {
			proxy.ServeHTTP(w, r)
		}
	})))
	t.Cleanup(g.Close)
	g.page = strings.Replace(g.URL, "127.0.0.1", elsewhere, 1) + prefix + "/"
	return g
}

func (g *gateway) inject(f fault) { g.fault.Store(&f) }

// hold keeps back the requests that match until release is called.
func (g *gateway) hold(matches func(r *http.Request, body string) bool) (release func()) {
	released := make(chan struct{})
	g.inject(func(_ http.ResponseWriter, r *http.Request, body string) bool {
		if matches(r, body) {
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		return false
	})
	return sync.OnceFunc(func() { close(released) })
}

func TestBehindAGatewayWithoutTLS(t *testing.T) {
	const key = "a-key-for-this-test-only"
	url, browser := apptest.Serve(t, "--api-keys=team:"+key), launch(t)
	for name, test := range map[string]func(tab, *gateway){
		"copy": copyWithoutAClipboard, "store": storedOnce, "slow ranker": slowRankerHoldsNoOther,
		"slow link": slowLink, "broken": brokenService,
	} {
		t.Run(name, func(t *testing.T) {
			g := newGateway(t, url)
			p := open(browser, t, g.page)
			require.False(t, evaluate[bool](p, "isSecureContext"))
			function := strings.ReplaceAll(name, " ", "_")
			p.fill("function", function)
			p.fill("cases", function+"(1) == 2")
			p.do(chromedp.WaitVisible("#key"), chromedp.KeyEvent(key+"\r"))
			p.await(".prompt", "(1) == 2")
			test(p, g)
		})
	}
}

func copyWithoutAClipboard(p tab, g *gateway) {
	p.press("Copy curl")
	p.await("#notice", "Copy it with the keyboard")
	command := evaluate[string](p, "{ const e = document.activeElement; e.value.slice(e.selectionStart, e.selectionEnd) }")
	assert.Contains(p, command, g.page+"rank")
	assert.Contains(p, command, "$EXEMPLAR_KEY")
	assert.NotContains(p, command, "a-key-for")
}

func storedOnce(p tab, g *gateway) {
	release := g.hold(func(r *http.Request, _ string) bool { return r.Header.Get("Idempotency-Key") != "" })
	p.do(chromedp.DoubleClick("#rank"))
	p.press("Rank and store")
	p.glimpse("#stored", "Storing")
	p.fill("slider", "64")
	p.glimpse(".figures", "of 64")
	release()
	p.await("#stored", "Stored the coverage run")
	evaluate[string](p, `location.hash = "#/runs?function=store"`)
	p.await(".run-list li:only-child", "store")
}

func slowRankerHoldsNoOther(p tab, g *gateway) {
	release := g.hold(func(_ *http.Request, body string) bool {
		return strings.Contains(body, `"free"`) || strings.Contains(body, `"explain"`)
	})
	p.tick("free")
	p.glimpse("[aria-label=free][aria-busy=true]", "scores every case")
	p.glimpse("[aria-label=coverage][aria-busy=false]", "(1) == 2")
	p.look("waiting")
	release()
	p.await("[aria-label=free] .prompt", "(1) == 2")
}

func slowLink(p tab, g *gateway) {
	p.press("Rank and store")
	p.await("#stored a", "")
	release := g.hold(func(r *http.Request, _ string) bool { return r.URL.Path == "/runs" })
	p.press("Runs")
	p.glimpse("#runs", "Loading")
	release()
	p.press("slow_link")

	release = g.hold(func(_ *http.Request, body string) bool { return strings.Contains(body, `"passed":true`) })
	p.press("Passed")
	p.press("Failed")
	release()
	p.await("[aria-pressed=true]", "Failed")
	p.do(chromedp.Reload())
	p.await("[aria-pressed=true]", "Failed")
}

func brokenService(p tab, g *gateway) {
	for cause, answer := range map[string]http.HandlerFunc{
		"The reply was cut short. Check the connection": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"prompt":`)
		},
		"or is not this service's": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `<html>Sign in`) },
		"A proxy answered 502":     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"cannot be reached":        func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"has stopped answering":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		g.inject(func(w http.ResponseWriter, r *http.Request, _ string) bool {
			answer(w, r)
			return true
		})
		p.fill("description", cause)
		p.await(".error", cause)
	}
	g.fault.Store(nil)
	p.press("Try again")
	p.await(".prompt", "(1) == 2")
}

// toyModel answers as vLLM would for a model whose tokens are bytes, until it is broken.
func toyModel(t *testing.T, broken *atomic.Bool) string {
	type object = map[string]any
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Prompt any `json:"prompt"`
		}
		_ = json.UnmarshalRead(r.Body, &request)
		var items, names []any
		switch prompt := request.Prompt.(type) {
		case string:
			for _, b := range []byte(prompt) {
				items, names = append(items, int(b)), append(names, string(rune(b)))
			}
			_ = json.MarshalWrite(w, object{"tokens": items, "token_strs": names})
		case []any:
			if broken.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			for i, tokens := range prompt {
				logprobs, draw := []any{nil}, rand.New(rand.NewPCG(0, 0))
				for range tokens.([]any) {
					logprobs = append(logprobs, -1-draw.Float64())
				}
				items = append(items, object{"index": i, "logprobs": object{"token_logprobs": logprobs}})
			}
			_ = json.MarshalWrite(w, object{"choices": items})
		default:
			if r.URL.Path != "/v1/models" {
				w.WriteHeader(http.StatusNotFound)
			}
			_ = json.MarshalWrite(w, object{"data": []object{{"id": "toy", "owned_by": "vllm", "max_model_len": 4096}}})
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestWithAFailingModelServer(t *testing.T) {
	var broken atomic.Bool
	p := open(launch(t), t, apptest.Serve(t, "--model-url="+toyModel(t, &broken)))
	for _, ranker := range []string{"coverage", "hybrid", "free"} {
		p.tick(ranker)
	}
	p.fill("function", "f")
	p.fill("cases", "f(1) == 2")
	p.await("[aria-label=free] .prompt", "f(1) == 2")

	broken.Store(true)
	p.fill("max_examples", "2")
	p.fill("cases", "f(0) == 1\nf(-5) == -4\nf(99) == 100\nf(7) == 8")
	p.await("[aria-label=free] .error", "model")
	p.await("[aria-label=hybrid] .warning", "model")
	assert.Len(t, p.texts("[aria-label=hybrid] "+chosen), 2)
	p.look("degraded")
}
