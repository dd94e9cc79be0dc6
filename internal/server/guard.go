package server

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// isOpen reports whether a route needs no key, and so holds nothing of a
// tenant's. A new route is closed until it is listed here.
func isOpen(route string) bool {
	switch route {
	case "GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.yaml", "GET /", "GET /assets/*", otherRoute:
		return true
	}
	return false
}

// guard lets a request through to its handler once it has a tenant, a place
// among the requests in flight and a backend.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := s.pass(next, w, r); err != nil {
			s.fail(w, r, err)
		}
	})
}

func (s *Server) pass(next http.Handler, w http.ResponseWriter, r *http.Request) (err error) {
	if s.opts.Keys.Empty() {
		if err := checkLocal(r); err != nil {
			return err
		}
	}
	c := callOf(r)
	if isOpen(c.route) {
		next.ServeHTTP(w, r)
		return nil
	}
	if c.tenant, err = s.authenticate(r); err != nil {
		return err
	}
	w.Header().Set("X-Exemplar-Tenant", c.tenant)
	if c.ticket, err = s.admission.admit(w, r, c); err != nil {
		return err
	}
	defer c.ticket.release()

	ctx, cancel := context.WithTimeout(r.Context(), s.opts.Limits.Timeout)
	defer cancel()
	if err := s.awaitBackend(ctx); err != nil {
		return err
	}
	ctx, err = s.beginTask(ctx, r)
	defer c.task.End()
	defer c.leaveLane()
	if err != nil {
		return err
	}
	next.ServeHTTP(w, r.WithContext(ctx))
	return nil
}

func (s *Server) authenticate(r *http.Request) (tenant string, err error) {
	if s.opts.Keys.Empty() {
		return defaultTenant, checkSameUser(r, callOf(r).route)
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", refuse(http.StatusUnauthorized, "send an API key as Authorization: Bearer KEY")
	}
	tenant, ok := s.opts.Keys.tenant(strings.TrimSpace(key))
	if !ok {
		return "", refuse(http.StatusUnauthorized, "the API key is wrong")
	}
	return tenant, nil
}

// checkLocal keeps other websites from using a browser on this machine. Their
// scripts and forms send their own Origin, and if they point their own name at
// loopback, they send it as the Host.
func checkLocal(r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	if addr, _ := netip.ParseAddr(host); !addr.IsLoopback() && !strings.EqualFold(host, "localhost") {
		return refuse(http.StatusForbidden, "Host: without API keys the service answers only as localhost or a loopback address")
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return refuse(http.StatusForbidden, "Origin: without API keys the service answers no other website")
	}
	return nil
}
