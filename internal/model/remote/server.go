package remote

import (
	"errors"
	"time"

	"exemplar/internal/model/openai"
)

// server is one model server: the way to it and the turns at it.
type server struct {
	*openai.Client
	// flag is the option that names the server, for messages.
	flag     string
	gate     *gate
	patience time.Duration
	metrics  *metrics
}

func newServer(flag, address string, opts Options, m *metrics) (*server, error) {
	client, err := openai.New(openai.Options{
		URL: address, URLFlag: flag,
		Key: opts.Key, KeyFlag: "--model-key",
		Timeout: opts.Timeout,
		// This holds llama.cpp's probabilities for a vocabulary of 256,000.
		MaxReplyBytes: 64 << 20,
		Retries:       3,
		Backoff:       100 * time.Millisecond,
		MaxPause:      5 * time.Second,
		Observe:       m.observe,
	})
	if err != nil {
		return nil, err
	}
	return &server{Client: client, flag: flag, gate: newGate(opts, m), patience: opts.Patience, metrics: m}, nil
}

// fault counts and returns an error that no single exchange showed.
func (s *server) fault(kind openai.Kind, format string, args ...any) error {
	s.metrics.errors.WithLabelValues(string(kind)).Inc()
	return openai.Errorf(kind, format, args...)
}

// nonsense is the fault of a reply that cannot be right.
func (s *server) nonsense(format string, args ...any) error {
	return s.fault(openai.BadReply, format, args...)
}

func (s *server) hung() error {
	return s.fault(openai.Timeout, "the server at %s has stopped answering; check its log and its load", s.flag)
}

// outage reports whether err is a server's trouble, and not its answer.
func outage(err error) bool {
	e, ok := errors.AsType[*openai.Error](err)
	return ok && (e.Transient() || e.Kind == openai.Timeout || e.Kind == openai.Server)
}

// unsupported reports whether a server is up, but lacks or withholds what was
// asked for.
func unsupported(err error) bool {
	_, ok := errors.AsType[*openai.Error](err)
	return ok && !outage(err)
}

// byIndex puts a reply's items in the order of the n that were asked for.
func byIndex[T any](s *server, what string, items []T, n int, index func(T) int) ([]T, error) {
	if len(items) != n {
		return nil, s.nonsense("it returned %d %s for %d prompts", len(items), what, n)
	}
	ordered, seen := make([]T, n), make([]bool, n)
	for _, item := range items {
		i := index(item)
		if i < 0 || i >= n || seen[i] {
			return nil, s.nonsense("its %s cannot be matched to the prompts: an index is repeated or out of range", what)
		}
		ordered[i], seen[i] = item, true
	}
	return ordered, nil
}

// lowestLogprob stands in for minus infinity, which servers write as -9999 or
// the lowest float. No probability in a float32 has a lower logarithm.
const lowestLogprob = -104

// logprob refuses a value that is null or, bar rounding, above zero.
func (s *server) logprob(value *float32) (float32, error) {
	if value == nil {
		return 0, s.nonsense("it returned a null logprob after a prompt's first token, which usually stands for NaN; check the server's log and dtype")
	}
	if *value > 1e-4 {
		return 0, s.nonsense("it returned a positive logprob, so these are logits; start vLLM with --logprobs-mode raw_logprobs")
	}
	return min(max(*value, lowestLogprob), 0), nil
}
