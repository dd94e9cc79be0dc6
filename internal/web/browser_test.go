package web_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience allows for a busy machine. It is spent only when a test fails.
const patience = 2 * time.Minute

// elsewhere leads to this machine, but the browser treats it as any site without TLS.
const elsewhere = "exemplar.test"

// tab is a page in headless Chromium. An uncaught error or a breach of the
// content security policy fails the test.
type tab struct {
	*testing.T
	ctx context.Context
}

// launch starts Chromium, which chromedp finds on the PATH and unsandboxes only for root.
func launch(t *testing.T) context.Context {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP "+elsewhere+" 127.0.0.1"))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopAllocator)
	ctx, stopBrowser := chromedp.NewContext(ctx)
	t.Cleanup(stopBrowser)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

func open(browser context.Context, t *testing.T, url string) tab {
	ctx, closeTab := chromedp.NewContext(browser)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			assert.False(t, m.IsException() || m.Source == "security", m.Text)
		}
	}()
	t.Cleanup(func() {
		closeTab()
		<-done
	})
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1360, 900), chromedp.Navigate(url))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p, chromedp.Do(ctx, steps...))
}

func evaluate[T any](p tab, script string, args ...any) T {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(script, args...)))
	require.NoError(p, err)
	return value
}

// texts returns the text of each element that the selector matches.
func (p tab) texts(selector string) []string {
	p.Helper()
	return evaluate[[]string](p, `[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector)
}

// await waits for an element that holds the text, and for nothing to be loading.
func (p tab) await(selector, text string) {
	p.Helper()
	p.until(selector, text, func() bool { return len(p.texts("main > :not([hidden]) [aria-busy=true]")) == 0 })
}

// glimpse waits for an element that holds the text, whatever else is still loading.
func (p tab) glimpse(selector, text string) {
	p.Helper()
	p.until(selector, text, func() bool { return true })
}

func (p tab) until(selector, text string, settled func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		found := slices.ContainsFunc(p.texts(selector), func(s string) bool { return strings.Contains(s, text) })
		if found && settled() {
			return
		}
		if time.Now().After(deadline) {
			require.FailNow(p, "not on the page", "%s with %q in %q", selector, text, p.texts("#output, #runs, #file-list"))
		}
	}
}

// press clicks the first button, link or summary whose text starts with label.
func (p tab) press(label string) {
	p.Helper()
	p.do(chromedp.Click(fmt.Sprintf(`(//*[self::button or self::a or self::summary][starts-with(., %q)][not(ancestor-or-self::*[@hidden])])[1]`, label)))
}

// fill sets a field as pasting would.
func (p tab) fill(id, value string) {
	p.Helper()
	quoted, err := json.Marshal(value)
	require.NoError(p, err)
	evaluate[bool](p, `{ const e = document.getElementById(%q); e.value = %s; e.dispatchEvent(new Event("input", {bubbles: true})) }`, id, quoted)
}

func (p tab) value(id string) string {
	p.Helper()
	return evaluate[string](p, `document.getElementById(%q).value`, id)
}

func (p tab) tick(ranker string) {
	p.Helper()
	p.do(chromedp.Click("#use-" + ranker))
}

// copied presses a button and returns what it puts on the clipboard.
func (p tab) copied(label string) string {
	p.Helper()
	evaluate[bool](p, `navigator.clipboard.writeText = async text => { document.title = text && "copied"; window.copied = text }; document.title = ""; true`)
	p.press(label)
	p.await("title", "copied")
	return evaluate[string](p, "window.copied")
}
