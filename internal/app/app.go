// Package app builds the service from its options, and starts and stops its
// parts in order.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"exemplar/internal/model/turns"
	"exemplar/internal/server"
	"exemplar/internal/web"
)

const (
	idleTimeout    = 2 * time.Minute
	headerTimeout  = 10 * time.Second
	maxHeaderBytes = 64 << 10
)

// Serve runs the service until ctx ends, and then lets the requests in flight
// finish. It listens at once, so that probes are answered during a download.
// Logs and progress go to stderr.
func Serve(ctx context.Context, o Options, version string, stderr io.Writer) error {
	log := slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: o.LogLevel}))
	keys, err := o.keys()
	if err != nil {
		return err
	}
	listener, err := listen(o.Listen, keys)
	if err != nil {
		return err
	}
	defer listener.Close()
	tracer, flush, err := newTracer(ctx, version, log)
	if err != nil {
		return err
	}
	defer flush()

	reg := prometheus.NewRegistry()
	reg.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	b := &backend{opts: o, log: log, reg: reg, progress: stderr, state: newState(log, reg), memory: o.memoryBudget(), shared: keys.Shared()}
	b.processors = turns.NewProcessors(runtime.GOMAXPROCS(0))
	defer b.stop()
	handler := server.New(server.Options{
		Keys: keys, Limits: o.limits(), Split: o.RankerSplit, Readiness: b.state.readiness, Processors: b.processors,
		Page: web.Handler(), Version: version, Logger: log, Registry: reg, Tracer: tracer,
	})
	srv := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: min(headerTimeout, o.ReadTimeout),
		ReadTimeout:       o.ReadTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	defer srv.Close()
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	log.Debug("listening", "url", "http://"+listener.Addr().String())

	parts, err := b.start(ctx)
	if err != nil {
		return err
	}
	handler.Attach(parts)
	b.state.attach(parts.Store)
	log.Info("serving", "url", "http://"+listener.Addr().String(), "version", version)

	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	b.state.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.ShutdownTimeout)
	defer cancel()
	if srv.Shutdown(ctx) != nil {
		log.Warn("requests were still in flight at --shutdown-timeout, and were cut off")
	}
	return nil
}

func listen(address string, keys server.Keys) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; write it like 127.0.0.1:8080", err)
	}
	if !addr.IP.IsLoopback() && keys.Empty() {
		return nil, errors.New("--listen: other machines could reach this address, so set --api-keys or --api-keys-file")
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	return listener, nil
}
