//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os/exec"
)

func command(context.Context, []byte, Files, Limits) (*exec.Cmd, error) {
	return nil, errors.New("bubblewrap needs Linux")
}
