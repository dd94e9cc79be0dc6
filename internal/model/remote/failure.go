package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"exemplar/internal/model"
)

// The kinds of failure, as the metrics name them.
const (
	kindConnection = "connection"
	kindTimeout    = "timeout"
	kindOverloaded = "overloaded"
	kindServer     = "server"
	kindAuth       = "auth"
	kindRejected   = "rejected"
	kindBadReply   = "bad_reply"
)

// failure is a fault of the server. Its reason is written here and never taken
// from a reply, which may quote the user's code or the key.
type failure struct {
	kind, reason string
	// status is the reply's, or zero.
	status     int
	retryAfter time.Duration
	// overflow means that a prompt did not fit the model's context.
	overflow bool
}

func (f *failure) Error() string { return model.ErrUpstream.Error() + ": " + f.reason }
func (f *failure) Unwrap() error { return model.ErrUpstream }

// transient reports whether the same request may succeed in a moment. After a
// time-out the server may still be working, so asking again would add load.
func (f *failure) transient() bool {
	return f.kind == kindConnection || f.kind == kindOverloaded
}

// outage reports whether other requests are likely to fail as well.
func (f *failure) outage() bool {
	return f.transient() || f.kind == kindTimeout || f.kind == kindServer
}

// reason is the error's text without the words of model.ErrUpstream.
func reason(err error) string {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.reason
	}
	return err.Error()
}

// unsupported reports whether the server is up, but lacks what was asked for.
func unsupported(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && (f.kind == kindRejected || f.kind == kindBadReply)
}

// nonsense counts and returns a failure for a reply that cannot be right.
func (c *client) nonsense(format string, args ...any) error {
	c.metrics.errors.WithLabelValues(kindBadReply).Inc()
	return &failure{kind: kindBadReply, reason: fmt.Sprintf(format, args...)}
}

// broken describes an exchange that ended without a whole reply.
func (c *client) broken(path string, timeout time.Duration, err error) *failure {
	if errors.Is(err, context.DeadlineExceeded) {
		advice := "check the server's load"
		if timeout == c.timeout {
			advice += ", or raise --model-timeout"
		}
		return &failure{kind: kindTimeout, reason: fmt.Sprintf("%s did not answer within %s; %s", path, timeout, advice)}
	}
	// Other errors of net/http quote what the server sent.
	detail := "the connection closed before a whole HTTP reply"
	if op, ok := errors.AsType[*net.OpError](err); ok {
		detail = op.Err.Error()
	} else if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		detail = bad.Error()
	} else if errors.Is(err, http.ErrSchemeMismatch) {
		detail = http.ErrSchemeMismatch.Error()
	}
	return &failure{kind: kindConnection, reason: fmt.Sprintf("no reply from %s (%s); start the server, or correct %s", path, detail, c.flag)}
}

var overflowText = regexp.MustCompile(`context length|context window|context.size`)

// refused describes a reply whose status is not 200.
func (c *client) refused(path string, resp *http.Response, body []byte) *failure {
	f := &failure{kind: kindRejected, status: resp.StatusCode}
	advice := "its log says why"
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		f.kind, advice = kindAuth, "the key is missing or wrong; set --model-key to the server's API key"
	case code == http.StatusTooManyRequests || code >= http.StatusBadGateway && code <= http.StatusGatewayTimeout:
		f.kind, advice = kindOverloaded, "it is overloaded or still loading its model"
		seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16)
		f.retryAfter = time.Duration(seconds) * time.Second
	case code >= http.StatusInternalServerError && code != http.StatusNotImplemented:
		f.kind = kindServer
	case code == http.StatusNotFound || code == http.StatusNotImplemented:
		advice = "it does not serve this route or model; check " + c.flag
	case code < http.StatusBadRequest:
		advice = "redirects are not followed; set " + c.flag + " to the final address"
	case overflowText.Match(bytes.ToLower(body)):
		f.overflow, advice = true, "a prompt is longer than the model's context"
	}
	f.reason = fmt.Sprintf("%s answered %d %s: %s", path, resp.StatusCode, http.StatusText(resp.StatusCode), advice)
	return f
}
