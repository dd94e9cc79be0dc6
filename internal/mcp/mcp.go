// Package mcp serves Exemplar's choice of tests to coding agents, over the Model
// Context Protocol.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/intake"
	"exemplar/internal/rank"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
)

// parsedCacheBytes keeps what was parsed between calls. It is keyed by content, so edits are seen.
const parsedCacheBytes = 128 << 20

const description = `Finds a function's tests in this repository and returns the ones that best pin its behaviour down, ` +
	`in far fewer tokens than reading the test files.

Call it before you write or change a function, even one that does not exist yet: the tests hold options, edge cases and ` +
	`conventions that a description leaves out.

Call it again after a failed test run, with the path of the run's report (JUnit XML, or the output of go test -json). ` +
	`It then shows one clear case of each kind of failure, with what your code gave.

It reads Python, JavaScript, TypeScript, Go, Rust and Java. It runs nothing and changes nothing.`

// arguments are those of the tool select_tests.
type arguments struct {
	Source        string `json:"source" jsonschema:"The path of the file that defines the function, or is to."`
	Function      string `json:"function" jsonschema:"The function's name, or Type.method."`
	ExampleBudget *int   `json:"example_budget,omitempty" jsonschema:"The most tokens of tests to return. The default is 2048."`
	Report        string `json:"report,omitempty" jsonschema:"The path of the report of a failed test run."`
}

type tool struct {
	engine *rank.Engine
	reader *intake.Reader
	disk   *project.Disk
}

// NewServer returns a server whose tool reads the files of a disk.
func NewServer(engine *rank.Engine, disk *project.Disk, version string) *sdk.Server {
	t := tool{engine: engine, reader: intake.NewReader(suite.NewReader(parsedCacheBytes), apijson.MaxPool), disk: disk}
	server := sdk.NewServer(&sdk.Implementation{Name: "exemplar", Title: "Exemplar", Version: version}, nil)
	sdk.AddTool(server, &sdk.Tool{
		Name: "select_tests", Title: "Select a function's tests", Description: description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
	}, t.selectTests)
	return server
}

func (t tool) selectTests(ctx context.Context, _ *sdk.CallToolRequest, args arguments) (*sdk.CallToolResult, any, error) {
	if args.Source == "" || args.Function == "" {
		return nil, nil, errors.New("give both source and function")
	}
	in := intake.Input{RankRequest: api.RankRequest{Function: args.Function, ExampleBudget: args.ExampleBudget}, Arrived: time.Now()}
	if args.Report != "" {
		text, err := t.disk.File(args.Report).Read()
		if err != nil {
			return nil, nil, fmt.Errorf("report: %s %w", args.Report, err)
		}
		in.Report = &text
	}
	req, err := t.reader.ReadDisk(ctx, in, t.disk, intake.Paths{Source: args.Source})
	if err != nil {
		return nil, nil, err
	}
	result, err := t.engine.Rank(ctx, req.Request)
	if err != nil {
		return nil, nil, err
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text(req.Reply(result, 0))}}}, nil, nil
}

// text is the block, and then where its cases came from and what else an agent should know.
func text(reply api.RankResponse) string {
	const mostSkips = 5
	var notes []string
	if len(reply.Selected) > 0 {
		notes = append(notes, fmt.Sprintf("These are %d of %d cases. In order, they are from %s.", len(reply.Selected), len(reply.Ranking), origins(reply)))
	}
	for _, skip := range reply.Skipped[:min(len(reply.Skipped), mostSkips)] {
		notes = append(notes, fmt.Sprintf("Left out: %s %s.", apijson.Place(skip.Path, skip.Line), skip.Reason))
	}
	if more := len(reply.Skipped) - mostSkips; more > 0 {
		notes = append(notes, fmt.Sprintf("%d more were left out.", more))
	}
	notes = append(notes, reply.Warnings...)
	return strings.TrimLeft(reply.ExamplesBlock+"\n"+strings.Join(notes, "\n"), "\n")
}

// origins lists the places of the selected cases, and names a file once for a run of them.
func origins(reply api.RankResponse) string {
	byIndex := make([]*api.Origin, len(reply.Ranking))
	for _, e := range reply.Ranking {
		byIndex[e.Index] = e.Origin
	}
	var out strings.Builder
	file := ""
	for _, i := range reply.Selected {
		switch origin := byIndex[i]; {
		case origin.Path == file:
			fmt.Fprintf(&out, ", %d", origin.Line)
		case file != "":
			out.WriteString("; ")
			fallthrough
		default:
			file = origin.Path
			out.WriteString(apijson.Place(file, origin.Line))
		}
	}
	return out.String()
}
