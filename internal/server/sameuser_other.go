//go:build !linux

package server

import (
	"errors"
	"net/netip"
)

func socketOwner(_, _ netip.AddrPort) (int, error) { return 0, errors.ErrUnsupported }
