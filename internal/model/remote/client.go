package remote

import (
	"bytes"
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

const (
	// maxReply holds llama.cpp's probabilities for a vocabulary of 256,000.
	maxReply = 64 << 20
	// lookTimeout bounds the requests that need no work from the model.
	lookTimeout = 5 * time.Second
	maxRetries  = 3
	// firstBackoff doubles with each retry, and is jittered by half.
	firstBackoff = 100 * time.Millisecond
	// maxBackoff is the longest Retry-After that is waited out.
	maxBackoff = 5 * time.Second
	// maxCalls bounds the requests that one call keeps open at once.
	maxCalls = 64
)

// client makes bounded, retried and counted requests to one server.
type client struct {
	// flag is the option that names the server, for messages.
	flag string
	// root is the server's URL without /v1.
	root    string
	key     string
	timeout time.Duration
	http    *http.Client
	gate    *gate
	metrics *metrics
}

func newClient(flag, address string, opts Options, m *metrics) (*client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, fmt.Errorf("%s must be an address such as http://127.0.0.1:8000", flag)
	}
	key := strings.TrimSpace(opts.Key)
	if strings.ContainsFunc(key, unicode.IsControl) {
		return nil, fmt.Errorf("--model-key holds a control character")
	}
	return &client{
		flag:    flag,
		root:    strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/v1"),
		key:     key,
		timeout: opts.Timeout,
		gate:    newGate(opts.MaxTokensInFlight, m),
		metrics: m,
		http: &http.Client{
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				MaxIdleConnsPerHost: maxCalls,
				// Both vLLM and llama.cpp close a connection after 5 s idle.
				IdleConnTimeout: 4 * time.Second,
			},
			// A redirect would carry the user's code to another place.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// call sends in as JSON, or a GET for nil, and decodes the reply into out.
func (c *client) call(ctx context.Context, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return fmt.Errorf("encode a request for %s: %w", path, err)
		}
	}
	reply, err := c.send(ctx, path, body)
	if err != nil {
		return err
	}
	if json.Unmarshal(reply, out) != nil {
		return c.undecodable(path)
	}
	return nil
}

func (c *client) undecodable(path string) error {
	return c.nonsense("the reply from %s is not the JSON expected, or holds NaN; check %s and the server's log", path, c.flag)
}

// send returns the body of a 200 reply. Its error is a *failure or ctx's.
func (c *client) send(ctx context.Context, path string, body []byte) ([]byte, error) {
	for retry := 0; ; retry++ {
		start := time.Now()
		reply, f := c.exchange(ctx, path, body)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		c.metrics.latency.WithLabelValues(operation(path)).Observe(time.Since(start).Seconds())
		if f == nil {
			return reply, nil
		}
		// These two are how a server tells the probes what it lacks.
		if f.status != http.StatusNotFound && f.status != http.StatusNotImplemented {
			c.metrics.errors.WithLabelValues(f.kind).Inc()
		}

		backoff := firstBackoff << retry
		wait := max(backoff/2+rand.N(backoff), f.retryAfter)
		deadline, limited := ctx.Deadline()
		if !f.transient() || retry == maxRetries || wait > maxBackoff || limited && time.Until(deadline) < wait {
			return nil, f
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
			c.metrics.retries.Inc()
		}
	}
}

func (c *client) exchange(ctx context.Context, path string, body []byte) ([]byte, *failure) {
	method, timeout := http.MethodPost, c.timeout
	if body == nil {
		method, timeout = http.MethodGet, min(timeout, lookTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, c.root+path, bytes.NewReader(body))
	if err != nil {
		return nil, c.broken(path, timeout, err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}

	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.broken(path, timeout, err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, c.broken(path, timeout, err)
	case resp.StatusCode != http.StatusOK:
		return nil, c.refused(path, resp, reply)
	case len(reply) > maxReply:
		return nil, &failure{kind: kindBadReply, reason: fmt.Sprintf("the reply from %s is longer than %d MiB", path, maxReply>>20)}
	}
	return reply, nil
}
