package main

import (
	"fmt"
	"os"
	"path/filepath"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/generator"
)

// dataOptions are the flags for reading problems, which eval and train share.
type dataOptions struct {
	CacheDir   string   `type:"path" placeholder:"DIR" help:"Keeps slow results, so that an interrupted run resumes (default: in your cache folder)."`
	PythonPath []string `type:"existingdir" sep:"none" placeholder:"DIR" help:"A folder of the packages that a repository and its tests import. Repeatable (default: its .venv or venv, or the active virtual environment)."`
}

// resolve fills in the default cache.
func (o *dataOptions) resolve() (err error) {
	if o.CacheDir != "" {
		return nil
	}
	if o.CacheDir, err = diskcache.ResultsDir(); err != nil {
		return fmt.Errorf("%w; give --cache-dir", err)
	}
	return nil
}

// generatorOptions name the server that writes programs for eval and train.
type generatorOptions struct {
	GeneratorURL       string `group:"Generator" xor:"generator" placeholder:"URL" help:"An OpenAI-compatible server that writes the programs. It may hold a larger model than the scorer."`
	GeneratorModel     string `group:"Generator" placeholder:"NAME" help:"Its name for the model (default: its only one)."`
	GeneratorKey       string `group:"Generator" placeholder:"KEY" help:"Its API key. Prefer the variable: other users can read a command line."`
	GeneratorChat      bool   `group:"Generator" help:"Use the chat endpoint and template, in place of completion."`
	GeneratorMaxTokens int    `group:"Generator" default:"512" help:"The longest reply, reasoning included."`
	GeneratorParallel  int    `group:"Generator" default:"32" help:"Requests in flight. More keeps a GPU busy; fewer stays under a rate limit."`
}

// server is nil without --generator-url.
func (o generatorOptions) server(cacheDir string) generator.Generator {
	if o.GeneratorURL == "" {
		return nil
	}
	return &generator.Server{
		URL: o.GeneratorURL, Model: o.GeneratorModel, Key: o.GeneratorKey,
		Chat: o.GeneratorChat, MaxTokens: o.GeneratorMaxTokens, Parallel: o.GeneratorParallel, CacheDir: cacheDir,
	}
}

// checkNewFile refuses a path that a flag names if writing it would fail or lose a file.
func checkNewFile(flag, path string, force bool) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("%s: %s is a folder; name a file", flag, path)
	case err == nil && !force:
		return fmt.Errorf("%s exists; give another %s, or --force to replace it", path, flag)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}
