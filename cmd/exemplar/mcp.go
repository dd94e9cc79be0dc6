package main

import (
	"context"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"exemplar/internal/mcp"
	"exemplar/internal/model"
	"exemplar/internal/model/embedded"
	"exemplar/internal/rank"
	"exemplar/internal/suite/project"
)

type mcpCmd struct {
	Root string `default:"." placeholder:"DIR" help:"The repository. Nothing outside it is read, and paths are relative to it (default: the working folder)."`
}

func (c *mcpCmd) Run(ctx context.Context) error {
	collectLessOften()
	disk, err := project.Confine(c.Root)
	if err != nil {
		return fmt.Errorf("--root: %w", err)
	}
	defer disk.Close()
	// The default ranker uses only the model's tokenizer, which is built in.
	src, err := embedded.Open(ctx, "", nil)
	if err != nil {
		return err
	}
	engine := rank.New(model.NewCache(src, 0, nil), nil)
	return mcp.NewServer(engine, disk, buildVersion()).Run(ctx, &sdk.StdioTransport{})
}
