// Command exemplar picks the test cases that best pin a function down, and
// builds the prompt that shows them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

// version is set by release builds: -ldflags "-X main.version=v1.2.3".
var version string

type cli struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve   serveCmd   `cmd:"" help:"Run the HTTP service."`
	Rank    rankCmd    `cmd:"" help:"Print the prompt for one function, with no server or database."`
	MCP     mcpCmd     `cmd:"" name:"mcp" help:"Serve a coding agent on standard input and output, over the Model Context Protocol."`
	Train   trainCmd   `cmd:"" help:"Fit a network for the mlp ranker to solved problems."`
	Eval    evalCmd    `cmd:"" help:"Measure how much each ranker helps, on benchmarks or your own problems."`
	Migrate migrateCmd `cmd:"" help:"Bring the database's schema up to date."`
	Restore restoreCmd `cmd:"" help:"Load a backup into an empty database."`
}

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	// The first signal asks for an orderly stop; a second ends the process.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	dropEmptyVariables()
	parser := kong.Must(&cli{},
		kong.Name("exemplar"),
		kong.Description("Finds a function's tests, picks those that best pin it down, and builds the prompt that shows them."),
		kong.DefaultEnvars("EXEMPLAR"),
		kong.Vars{"version": "exemplar " + buildVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 120}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		complain(fmt.Errorf("%w (see --help)", err))
		return exitUsage
	}
	switch err := command.Run(); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		complain(errors.New("interrupted"))
		return exitInterrupted
	default:
		complain(err)
		return exitFailure
	}
}

// dropEmptyVariables makes an empty variable mean the default, as templates for
// containers expect. The parser would take an empty path for the working folder.
func dropEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "EXEMPLAR_") {
			_ = os.Unsetenv(name)
		}
	}
}

// collectLessOften spends memory for speed, in a command that starts with an empty
// heap and parses files. Near the soft limit it is collected more often again.
func collectLessOften() {
	const percent, softLimit = 400, 1 << 30
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(softLimit)
	}
}

func complain(err error) {
	fmt.Fprintln(os.Stderr, "exemplar:", strings.NewReplacer("\n\t", " ", "\n", "; ").Replace(err.Error()))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
