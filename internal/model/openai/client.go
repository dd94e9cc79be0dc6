// Package openai is the client for servers that speak OpenAI's HTTP API. Every
// exchange is bounded in time and size, and no error quotes a reply.
//
// Callers bring their own request and reply types. The fields that matter here
// (token ids as prompts, zero values, null logprobs, each server's extensions)
// are the ones that general client libraries drop.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// The routes of OpenAI's API. Any other path is taken from the server's root.
const (
	ModelsPath      = "/v1/models"
	CompletionsPath = "/v1/completions"
	ChatPath        = "/v1/chat/completions"
	EmbeddingsPath  = "/v1/embeddings"
)

// Options configures a Client.
type Options struct {
	// URL is the server's address, with or without /v1.
	URL string
	// Key is sent as a bearer token, unless it is empty.
	Key string
	// URLFlag and KeyFlag name the options behind URL and Key, for messages.
	URLFlag, KeyFlag string
	// Timeout bounds one exchange.
	Timeout time.Duration
	// MaxReplyBytes bounds one reply. Zero means 4 MiB.
	MaxReplyBytes int64
	// Retries is how often a transient failure is tried again. The pause starts
	// at Backoff and doubles, or is the server's Retry-After if that is longer.
	Retries int
	Backoff time.Duration
	// MaxPause is the longest pause. A longer Retry-After ends the retries.
	MaxPause time.Duration
	// Observe, if set, is told of each exchange that its caller did not abandon.
	Observe func(Exchange)
}

// Exchange is one HTTP request and its outcome.
type Exchange struct {
	Path  string
	Took  time.Duration
	Retry bool
	// Err is nil after a 200.
	Err *Error
}

// Client calls one server. It is safe for concurrent use.
type Client struct {
	opts Options
	// api is where /v1 lies, and root where the server's own routes do.
	api, root string
	http      *http.Client
}

// New checks the options, and reaches no network.
func New(opts Options) (*Client, error) {
	u, err := url.Parse(opts.URL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, fmt.Errorf("%s must be an address such as http://127.0.0.1:8000", opts.URLFlag)
	}
	opts.Key = strings.TrimSpace(opts.Key)
	if strings.ContainsFunc(opts.Key, unicode.IsControl) {
		return nil, fmt.Errorf("%s holds a control character", opts.KeyFlag)
	}
	opts.MaxReplyBytes = cmp.Or(opts.MaxReplyBytes, 4<<20)

	api := strings.TrimRight(u.String(), "/")
	if !strings.Contains(u.Path, "/v1") {
		api += "/v1"
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 64,
		// Both vLLM and llama.cpp close a connection after 5 s idle.
		IdleConnTimeout: 4 * time.Second,
	}
	// A redirect would carry the user's code to a host that nobody named.
	stayPut := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		opts: opts,
		api:  api,
		root: strings.TrimSuffix(api, "/v1"),
		http: &http.Client{Transport: transport, CheckRedirect: stayPut},
	}, nil
}

// Root is the server's address, spelt the same with or without /v1.
func (c *Client) Root() string { return c.root }

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Get decodes the JSON at path into out. Its error is an *Error or ctx's.
func (c *Client) Get(ctx context.Context, path string, out any) error {
	return c.call(ctx, path, nil, out)
}

// Post sends in as JSON, and is otherwise like Get.
func (c *Client) Post(ctx context.Context, path string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return fmt.Errorf("encode a request for %s: %w", path, err)
	}
	return c.call(ctx, path, body, out)
}

func (c *Client) call(ctx context.Context, path string, body []byte, out any) error {
	backoff := c.opts.Backoff
	for retry := 0; ; retry++ {
		start := time.Now()
		failure := c.exchange(ctx, path, body, out)
		if err := ctx.Err(); err != nil {
			return err
		}
		if c.opts.Observe != nil {
			c.opts.Observe(Exchange{Path: path, Took: time.Since(start), Retry: retry > 0, Err: failure})
		}
		if failure == nil {
			return nil
		}

		jittered := backoff/2 + rand.N(backoff/2+1)
		pause := max(jittered, failure.RetryAfter)
		deadline, limited := ctx.Deadline()
		tooLate := limited && time.Until(deadline) < pause
		if !failure.Transient() || retry == c.opts.Retries || pause > c.opts.MaxPause || tooLate {
			return failure
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		backoff = min(2*backoff, c.opts.MaxPause)
	}
}

func (c *Client) exchange(ctx context.Context, path string, body []byte, out any) *Error {
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(ctx, method, c.address(path), bytes.NewReader(body))
	if err != nil {
		return c.broken(path, err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.opts.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.opts.Key)
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return c.broken(path, err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, c.opts.MaxReplyBytes+1))
	switch {
	case err != nil:
		return c.broken(path, err)
	case resp.StatusCode != http.StatusOK:
		return c.refused(path, resp, reply)
	case int64(len(reply)) > c.opts.MaxReplyBytes:
		return Errorf(BadReply, "the reply from %s is longer than %d MiB", path, c.opts.MaxReplyBytes>>20)
	case json.Unmarshal(reply, out) != nil:
		return Errorf(BadReply, "the reply from %s is not the JSON expected, or holds NaN; check %s and the server's log", path, c.opts.URLFlag)
	}
	return nil
}

func (c *Client) address(path string) string {
	route, inAPI := strings.CutPrefix(path, "/v1/")
	if inAPI {
		return c.api + "/" + route
	}
	return c.root + path
}
