package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"exemplar/api"
)

type reposCmd struct{}

// target is a function of one of the projects.
type target struct {
	Project  string `json:"project"`
	Source   string `json:"source"`
	Function string `json:"function"`
}

// times holds measurements by what was timed.
type times map[string][]time.Duration

func (t times) add(name string, took time.Duration) { t[name] = append(t[name], took) }

func (reposCmd) Run(ctx context.Context, b *bench) error {
	list, err := os.ReadFile(filepath.Join(b.data, "targets.json"))
	if err != nil {
		return err
	}
	var targets []target
	if err := json.Unmarshal(list, &targets); err != nil {
		return err
	}
	all := times{}
	for _, t := range targets {
		if err := b.timeTarget(ctx, t, all); err != nil {
			return fmt.Errorf("%s %s: %w", t.Project, t.Function, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		took := all[name]
		fmt.Printf("%s, %d functions: median %s, slowest %s\n", name, len(took), show(quantile(took, 0.5)), show(slices.Max(took)))
	}
	return nil
}

func (b *bench) timeTarget(ctx context.Context, t target, all times) error {
	root := filepath.Join(b.data, t.Project)
	cmd := exec.CommandContext(ctx, b.binary, "rank", "--json", "--source", t.Source, "--function", t.Function)
	cmd.Dir = root
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	all.add("command line", time.Since(start))
	var reply api.RankResponse
	if err := json.Unmarshal(out, &reply); err != nil {
		return err
	}
	if err := b.timeFiles(ctx, t, root, reply, all); err != nil {
		return err
	}
	return b.timeAgent(ctx, t, root, all)
}

// timeFiles sends the source and the files that gave cases, changed so that no cache has seen them, and then again.
func (b *bench) timeFiles(ctx context.Context, t target, root string, found api.RankResponse, all times) error {
	const large = 100_000 // bytes
	paths := map[string]bool{t.Source: true}
	for _, e := range found.Ranking {
		paths[e.Origin.Path] = true
	}
	req, size := api.RankRequest{Source: t.Source, Function: t.Function}, 0
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		content, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return err
		}
		size += len(content)
		req.Files = append(req.Files, api.File{Path: path, Content: string(content) + strings.Repeat("\n", len(all["command line"]))})
	}
	for _, name := range []string{"HTTP", "HTTP again"} {
		took, err := b.rank(ctx, req)
		if err != nil {
			return err
		}
		all.add(name, took)
		if size > large {
			all.add(name+", over 100 KB, scaled to 200 KB", took*2*large/time.Duration(size))
		}
	}
	return nil
}

func (b *bench) timeAgent(ctx context.Context, t target, root string, all times) error {
	start := time.Now()
	transport := &sdk.CommandTransport{Command: exec.Command(b.binary, "mcp", "--root", root)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	all.add("MCP start", time.Since(start))
	for _, name := range []string{"MCP", "MCP again"} {
		start := time.Now()
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "select_tests", Arguments: map[string]string{"source": t.Source, "function": t.Function}})
		if err != nil {
			return err
		}
		if result.IsError {
			return errors.New("the tool failed")
		}
		all.add(name, time.Since(start))
	}
	return nil
}
