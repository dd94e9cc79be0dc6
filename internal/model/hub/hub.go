// Package hub finds a model's files, in a folder or on the Hugging Face hub.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"exemplar/internal/diskcache"
)

var repoName = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?$`)

// Repo is where a model's files are kept.
type Repo struct {
	// Name is the repo without its revision, or the folder's last element.
	Name string

	dir      string
	url      string // empty for a folder
	progress io.Writer
}

// Open takes a folder, "owner/name" or "owner/name@revision", and reaches no
// network. Downloads draw a bar on progress, unless it is nil.
func Open(name string, progress io.Writer) (*Repo, error) {
	if stat, err := os.Stat(name); err == nil && stat.IsDir() {
		dir, err := filepath.Abs(name)
		return &Repo{Name: filepath.Base(dir), dir: dir}, err
	}
	match := repoName.FindStringSubmatch(name)
	if match == nil {
		return nil, fmt.Errorf("%q is neither a folder nor a Hugging Face repo (owner/name or owner/name@revision)", name)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("find a folder for downloads: %w", err)
	}
	repo, revision := match[1], cmp.Or(match[2], "main")
	endpoint := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return &Repo{
		Name:     repo,
		dir:      filepath.Join(cache, "exemplar", "models", repo, revision),
		url:      endpoint + "/" + repo + "/resolve/" + revision + "/",
		progress: progress,
	}, nil
}

// File returns the path of one of the model's files, and downloads it first if
// it is not on disk. The error wraps fs.ErrNotExist where the model has none.
func (r *Repo) File(ctx context.Context, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("file %q lies outside the model", name)
	}
	path := filepath.Join(r.dir, name)
	_, err := os.Stat(path)
	if r.url == "" || !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url+url.PathEscape(name), nil)
	if err != nil {
		return "", err
	}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if err := diskcache.File(req, path, r.progress); err != nil {
		return "", fmt.Errorf("download %s of %s: %w", name, r.Name, err)
	}
	return path, nil
}
