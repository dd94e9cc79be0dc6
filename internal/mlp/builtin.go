package mlp

import (
	"bytes"
	_ "embed" // for the built-in network
)

// docs/training.md gives the command that writes this file.
//
//go:embed builtin.mlp
var builtinFile []byte

// Builtin reads the network that was trained for the default model.
func Builtin() (*Network, error) { return Read(bytes.NewReader(builtinFile)) }
