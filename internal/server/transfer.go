package server

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"exemplar/internal/model/turns"
)

// A caller has stalled when it takes longer than stallTime over stepBytes. That
// costs it its request only if another needs what it holds.
const (
	stepBytes = 64 << 10
	stallTime = 2 * time.Second
)

var errTooSlow = refuse(http.StatusRequestTimeout, "body: arrived too slowly")

// transfer is a step of reading a body or writing a reply. The zero value is none.
type transfer struct {
	began time.Time
	// setDeadline is the connection's, for the direction of the transfer.
	setDeadline func(time.Time) error
}

func (t transfer) stalled() bool { return !t.began.IsZero() && time.Since(t.began) > stallTime }

func (t transfer) cut() { _ = t.setDeadline(time.Now()) }

// step runs a read or write that waits for the caller. t may be nil.
func (t *ticket) step(setDeadline func(time.Time) error, move func()) {
	set := func(to transfer) {
		if t != nil {
			t.admission.mu.Lock()
			defer t.admission.mu.Unlock()
			t.transfer = to
		}
	}
	set(transfer{time.Now(), setDeadline})
	defer set(transfer{})
	move()
}

// readBody returns the body of an admitted request, less any byte-order mark,
// which a file sent with curl may have. It holds the bytes as they arrive, and
// then the memory for decoding them, and it waits for a turn to do so.
func (s *Server) readBody(r *http.Request) ([]byte, error) {
	c := callOf(r)
	maxBody := c.ticket.admission.maxBody
	longest := maxBody
	if r.ContentLength >= 0 {
		longest = r.ContentLength
	}
	var body []byte
	for ended := false; !ended; {
		if len(body) == cap(body) {
			// One byte more than the body's length shows its end.
			size := min(max(4*int64(len(body)), stepBytes), longest+1)
			if err := c.ticket.take(load{memoryBytes: size - int64(cap(body))}); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
		}
		n, err := c.read(r.Body, body[len(body):min(cap(body), len(body)+stepBytes)])
		body = body[:len(body)+n]
		ended = errors.Is(err, io.EOF)
		switch {
		case int64(len(body)) > maxBody:
			return nil, c.ticket.admission.tooLarge()
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, errTooSlow
		case err != nil && !ended:
			return nil, refuse(http.StatusBadRequest, "body: was cut short")
		}
		if err := c.ticket.take(load{bodyBytes: int64(n)}); err != nil {
			return nil, err
		}
	}
	if err := c.ticket.take(load{memoryBytes: decodingMemory(c.route, body)}); err != nil {
		return nil, err
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF")), s.compute(r, len(body))
}

// read fills buffer, or fails. Unlike io.ReadFull, it tells a body that ended
// from one that was cut short.
func (c *call) read(body io.Reader, buffer []byte) (n int, err error) {
	c.ticket.step(http.NewResponseController(c.ResponseWriter).SetReadDeadline, func() {
		for n < len(buffer) && err == nil {
			var more int
			more, err = body.Read(buffer[n:])
			n += more
		}
	})
	return n, err
}

// Write sends a whole reply, and holds only that while the caller reads it.
func (c *call) Write(reply []byte) (n int, err error) {
	if c.ticket != nil {
		c.ticket.holdOnly(cap(reply))
	}
	for part := range slices.Chunk(reply, stepBytes) {
		_ = turns.Yield(c.taskCtx) // copying a large reply is work too
		c.ticket.step(http.NewResponseController(c.ResponseWriter).SetWriteDeadline, func() {
			defer turns.BeforeShortWait(c.taskCtx)()
			_, err = c.ResponseWriter.Write(part)
		})
		if err != nil {
			return n, err
		}
		n += len(part)
	}
	return n, nil
}
