package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"exemplar/api"
)

// service is `exemplar serve` with its defaults, on a new data folder.
type service struct {
	url, dir string
	cmd      *exec.Cmd
}

// startService adds env, of NAME=VALUE, to the variables that the binary inherits.
func startService(ctx context.Context, binary string, env []string) (*service, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "exemplar-bench")
	if err = errors.Join(err, free.Close()); err != nil {
		return nil, err
	}
	s := &service{url: "http://" + free.Addr().String(), dir: dir}
	s.cmd = exec.Command(binary, "serve", "--listen", free.Addr().String(), "--data-dir", dir, "--request-timeout", "2h")
	s.cmd.Env = append(os.Environ(), env...)
	var log bytes.Buffer
	s.cmd.Stderr = &log

	start := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for ; ctx.Err() == nil && time.Since(start) < 2*time.Minute; time.Sleep(10 * time.Millisecond) {
		if resp, err := http.Get(s.url + "/readyz"); err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK {
			fmt.Printf("ready in %s\n", show(time.Since(start)))
			return s, nil
		}
	}
	s.stop()
	return nil, fmt.Errorf("the service did not become ready:\n%s", &log)
}

func (s *service) stop() {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if peak := regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status); peak != nil {
		fmt.Printf("peak resident memory %s\n", peak[1])
	}
	if err := errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait(), os.RemoveAll(s.dir)); err != nil {
		fmt.Fprintln(os.Stderr, "stop the service:", err)
	}
}

// activate makes a network file the service's first, and uses it.
func (s *service) activate(ctx context.Context, path string) error {
	file, err := os.ReadFile(path)
	if err == nil {
		_, _, err = send(ctx, s.url+"/models/import", file)
	}
	if err == nil {
		_, _, err = send(ctx, s.url+"/models/1/activate", nil)
	}
	return err
}

// rank times one request through HTTP, with the run stored.
func (s *service) rank(ctx context.Context, req api.RankRequest) (time.Duration, error) {
	reply, took, err := post(ctx, s.url+"/rank", req)
	if err != nil {
		return 0, err
	}
	return took, complete(reply)
}

// complete keeps a reply that skipped the model from passing as a fast one.
func complete(reply []byte) error {
	if !bytes.Contains(reply, []byte(`"complete":true`)) && !bytes.Contains(reply, []byte(`"complete": true`)) {
		return errors.New("a reply was not complete")
	}
	return nil
}

func post(ctx context.Context, url string, value any) ([]byte, time.Duration, error) {
	// An earlier release refuses a field that it does not know, even a null one.
	body, err := json.Marshal(value, json.OmitZeroStructFields(true))
	if err != nil {
		return nil, 0, err
	}
	return send(ctx, url, body)
}

// send times a request from its first byte to the reply's last.
func send(ctx context.Context, url string, body []byte) ([]byte, time.Duration, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	req.Header.Set("Content-Type", "application/json")
	start := time.Now()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, 0, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s: %.300s", url, resp.Status, reply)
	}
	return reply, time.Since(start), err
}

func quantile(times []time.Duration, q float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(q*float64(len(times)))]
}

// show gives two or three figures.
func show(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}
