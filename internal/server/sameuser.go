package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
)

// checkSameUser keeps stored data from the other users of a machine, where the
// service has no keys. Anyone may still rank.
func checkSameUser(r *http.Request, route string) error {
	if route == rankRoute || route == functionsRoute {
		return nil
	}
	server, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	same := false
	if isTCP && err == nil {
		same, err = isOwnSocket(r.Context(), client, server.AddrPort())
	}
	if err != nil {
		return refuse(http.StatusForbidden, "the service cannot tell which user is calling (%v); start it with --api-keys", err)
	}
	if !same {
		return refuse(http.StatusForbidden, "without API keys, stored data is served only to the user who started the service")
	}
	return nil
}

// isOwnSocket reports whether the client's end of a connection belongs to this
// process's user, or to root, who can read the service's files anyway.
func isOwnSocket(ctx context.Context, client, server netip.AddrPort) (bool, error) {
	client = netip.AddrPortFrom(client.Addr().Unmap(), client.Port())
	server = netip.AddrPortFrom(server.Addr().Unmap(), server.Port())
	owner, err := socketOwner(client, server)
	if err != nil {
		return listedByLsof(ctx, client, server)
	}
	return owner == os.Geteuid() || owner == 0, nil
}

// listedByLsof serves where the kernel names no owner, as on macOS.
func listedByLsof(ctx context.Context, client, server netip.AddrPort) (bool, error) {
	listing, err := exec.CommandContext(ctx, "lsof", "-nP", "-Fn", "-a",
		"-u", strconv.Itoa(os.Geteuid()), "-i", fmt.Sprint("TCP:", client.Port())).Output()
	if errors.As(err, new(*exec.ExitError)) { // it found none
		err = nil
	}
	return bytes.Contains(listing, fmt.Appendf(nil, "\nn%s->%s\n", client, server)), err
}
