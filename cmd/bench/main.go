// Command bench times the exemplar binary as its users meet it, on pools from
// an EvalPlus file or from real suites. Variables such as EXEMPLAR_MODEL_URL reach the binary.
package main

import (
	"context"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
)

type cli struct {
	Data    string `required:"" help:"An EvalPlus file, a file of real suites, or the name humaneval+. For repos, a folder of projects with a targets.json."`
	Binary  string `default:"bin/exemplar" type:"existingfile" help:"The binary to time."`
	Network string `env:"EXEMPLAR_NETWORK" type:"existingfile" help:"A network for mlp on a model server. Set the variable, which the command line reads too."`

	Peer   peerCmd   `cmd:"" help:"Time free against one batched request to vLLM."`
	Versus versusCmd `cmd:"" help:"Compare free's time and scores with those of another binary."`
	Table  tableCmd  `cmd:"" help:"Time every ranker through HTTP and the command line."`
	Repos  reposCmd  `cmd:"" help:"Time the way from a repository to a prompt, through the command line, HTTP and MCP."`
	Load   loadCmd   `cmd:"" help:"Measure coverage's tail latency, and the default's throughput."`
}

// bench is what every subcommand works with.
type bench struct {
	*service
	pools        pools
	binary, data string
}

func main() {
	var c cli
	command := kong.Parse(&c)
	command.FatalIfErrorf(c.run(command))
}

func (c *cli) run(command *kong.Context) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var pools pools
	if command.Command() != "repos" {
		var err error
		if pools, err = loadPools(ctx, c.Data); err != nil {
			return err
		}
	}
	service, err := startService(ctx, c.Binary, nil)
	if err != nil {
		return err
	}
	defer service.stop()
	if c.Network != "" {
		if err := service.activate(ctx, c.Network); err != nil {
			return err
		}
	}
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(&bench{service, pools, c.Binary, c.Data})
}
