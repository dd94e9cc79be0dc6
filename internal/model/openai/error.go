package openai

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Kind is a class of failure, as metrics name it.
type Kind string

// The kinds of failure.
const (
	Connection Kind = "connection" // no whole HTTP reply came
	Timeout    Kind = "timeout"    // none came in time
	Overloaded Kind = "overloaded" // 429, 502, 503 or 504
	Server     Kind = "server"     // any other 5xx but 501
	Auth       Kind = "auth"       // 401 or 403
	Rejected   Kind = "rejected"   // any other status
	BadReply   Kind = "bad_reply"  // a 200 that cannot be right
)

// Kinds lists every Kind.
func Kinds() []Kind {
	return []Kind{Connection, Timeout, Overloaded, Server, Auth, Rejected, BadReply}
}

// Error is a failed call. Its text is written here and never taken from a
// reply, which may quote the user's code or the key.
type Error struct {
	Kind Kind
	// Status is the reply's, or zero if that was not the trouble.
	Status int
	// RetryAfter is how long the server asked to be left alone, or zero.
	RetryAfter time.Duration
	// Overflow means that a prompt did not fit the model's context.
	Overflow bool
	// Body is the start of a refusal, less the key. It may quote the prompt, so
	// it is for whoever wrote that prompt, and never for a log.
	Body string

	text string
}

// Errorf returns an Error of the given kind.
func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, text: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.text }

// Transient reports whether the same request may succeed in a moment. After a
// time-out the server may still be working, so asking again would add load.
func (e *Error) Transient() bool { return e.Kind == Connection || e.Kind == Overloaded }

// broken describes an exchange that ended without a whole reply.
func (c *Client) broken(path string, err error) *Error {
	if errors.Is(err, context.DeadlineExceeded) {
		return Errorf(Timeout, "%s did not answer within %s; check the server's load", path, c.opts.Timeout)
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
	return Errorf(Connection, "no reply from %s (%s); start the server, or correct %s", path, detail, c.opts.URLFlag)
}

// overflowText matches how vLLM, llama.cpp and OpenAI refuse a prompt for its length.
var overflowText = regexp.MustCompile(`(?i)context.(length|window|size)|max_model_len`)

// refused describes a reply whose status is not 200.
func (c *Client) refused(path string, resp *http.Response, body []byte) *Error {
	e := &Error{Kind: Rejected, Status: resp.StatusCode, Body: c.excerpt(body)}
	advice := "its log says why"
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		e.Kind = Auth
		advice = "the key is missing or wrong; set " + c.opts.KeyFlag + " to the server's API key"
	case code == http.StatusTooManyRequests || code >= http.StatusBadGateway && code <= http.StatusGatewayTimeout:
		e.Kind = Overloaded
		e.RetryAfter = retryAfter(resp.Header.Get("Retry-After"))
		advice = "it is overloaded or still loading its model"
	case code == http.StatusNotFound || code == http.StatusNotImplemented:
		advice = "it does not serve this route or model; check " + c.opts.URLFlag
	case code >= http.StatusInternalServerError:
		e.Kind = Server
	case code < http.StatusBadRequest:
		advice = "redirects are not followed; set " + c.opts.URLFlag + " to the final address"
	case overflowText.MatchString(e.Body):
		e.Overflow = true
		advice = "a prompt is longer than the model's context"
	}
	e.text = fmt.Sprintf("%s answered %d %s: %s", path, resp.StatusCode, http.StatusText(resp.StatusCode), advice)
	return e
}

// excerpt returns the start of a body without the key, which some servers quote back.
func (c *Client) excerpt(body []byte) string {
	text := string(body)
	if c.opts.Key != "" {
		text = strings.ReplaceAll(text, c.opts.Key, "[key]")
	}
	return fmt.Sprintf("%.1000s", text)
}

// retryAfter reads a number of seconds or a date, and is zero for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
