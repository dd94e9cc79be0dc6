// Package diskcache keeps what is slow to fetch or compute on disk. A file is
// there whole or not at all.
package diskcache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/schollz/progressbar/v3"

	"exemplar/internal/progress"
)

const (
	// A download has stalled when stallBytes take longer than Download.Stall.
	stallBytes   = 32 << 10
	defaultStall = 20 * time.Second
	// maxResumes is how often a download that broke off is taken up again.
	maxResumes = 4
)

// Download is a file to fetch from the web.
type Download struct {
	URL    string
	Header http.Header
	// Path exists only once every byte has arrived and passed Verify.
	Path string
	// Verify, if set, judges the finished file, which lies at path. The header is
	// that of the first reply, before any redirect.
	Verify func(path string, header http.Header) error
	// Stall is how long to wait for more bytes. Zero means 20 s.
	Stall time.Duration
	// Progress, if set, gets a bar if it is a terminal, and else one line.
	Progress io.Writer
}

// StatusError is a server's refusal. That of a 404 is also fs.ErrNotExist.
type StatusError struct {
	Host string
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
}

// Is serves errors.Is.
func (e *StatusError) Is(target error) bool {
	return target == fs.ErrNotExist && e.Code == http.StatusNotFound
}

// Fetch saves the file, unless it is there or another process saves it first.
// A failure leaves nothing behind. A kill leaves one partial file, which the
// next Fetch replaces.
func (d Download) Fetch(ctx context.Context) error {
	dir := filepath.Dir(d.Path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another download: %w", err)
	}
	defer lock.Close()
	if _, err := os.Stat(d.Path); err == nil {
		return nil
	}

	file, err := os.Create(d.Path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	t := &transfer{Download: d, file: file}
	if err := t.run(ctx); err != nil {
		return err
	}
	if d.Verify != nil {
		if err := d.Verify(file.Name(), t.firstHeader); err != nil {
			return err
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return os.Rename(file.Name(), d.Path)
}

// transfer is a download under way.
type transfer struct {
	Download
	file        *os.File
	firstHeader http.Header
	// version is the ETag of the bytes so far, which the rest must share.
	version string
	size    int64
}

// run resumes for as long as each attempt gets further than the last.
func (t *transfer) run(ctx context.Context) error {
	for resumes := 0; ; resumes++ {
		before := t.size
		err := t.attempt(ctx)
		if err == nil || t.size <= before || resumes == maxResumes || ctx.Err() != nil {
			return err
		}
	}
}

func (t *transfer) attempt(ctx context.Context) error {
	stall := cmp.Or(t.Stall, defaultStall)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("the download stalled for %s", stall)) })
	defer watchdog.Stop()

	resp, err := t.request(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer resp.Body.Close()
	switch {
	case resp.StatusCode == http.StatusOK:
		t.restart(resp)
	case resp.StatusCode != http.StatusPartialContent:
		return &StatusError{Host: resp.Request.URL.Host, Code: resp.StatusCode}
	case !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", t.size)):
		return errors.New("the server sent another part of the file than was asked for")
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		return fmt.Errorf("%s sent a web page in place of the file; a proxy or a login page may be in the way", resp.Request.URL.Host)
	}
	if err := t.file.Truncate(t.size); err != nil {
		return err
	}

	bar := progress.Bar(t.Progress, "Downloading "+filepath.Base(t.Path), resp.ContentLength, progressbar.OptionShowBytes(true))
	defer bar.Close()
	sink := io.MultiWriter(io.NewOffsetWriter(t.file, t.size), bar)
	for {
		watchdog.Reset(stall)
		n, err := io.CopyN(sink, resp.Body, stallBytes)
		t.size += n
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
}

func (t *transfer) request(ctx context.Context) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return nil, err
	}
	if t.Header != nil {
		req.Header = t.Header.Clone()
	}
	// Offsets would otherwise count the bytes of a compressed stream.
	req.Header.Set("Accept-Encoding", "identity")
	if t.version != "" {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.size))
		req.Header.Set("If-Range", t.version)
	}
	return http.DefaultClient.Do(req)
}

// restart takes up a reply that holds the file from its first byte.
func (t *transfer) restart(resp *http.Response) {
	t.size = 0
	t.version = resp.Header.Get("ETag")
	for resp.Request.Response != nil {
		resp = resp.Request.Response
	}
	t.firstHeader = resp.Header
}
