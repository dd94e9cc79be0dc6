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
	"slices"
	"strings"
	"time"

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
	pins     map[string]string
}

// Open takes a folder, "owner/name" or "owner/name@revision", and reaches no
// network. Downloads draw a bar on progress, unless it is nil.
func Open(name string, progress io.Writer) (*Repo, error) {
	if stat, err := os.Stat(name); err == nil && stat.IsDir() {
		dir, err := filepath.Abs(name)
		return &Repo{Name: filepath.Base(dir), dir: dir, pins: map[string]string{}}, err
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
		pins:     map[string]string{},
	}, nil
}

// Pin states a file's SHA-256 in hex. File then returns no other download,
// whatever the hub or the cache says. Call it before any call to File.
func (r *Repo) Pin(name, sha256 string) { r.pins[name] = sha256 }

// File returns the path of one of the model's files. It downloads the file
// first if it is not on disk, or if an earlier download is damaged. The error
// wraps fs.ErrNotExist where the model has none.
func (r *Repo) File(ctx context.Context, name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("file %q lies outside the model", name)
	}
	path := filepath.Join(r.dir, name)
	if r.url == "" {
		_, err := os.Stat(path)
		return path, err
	}
	err := checkCached(path, r.pins[name])
	if err == nil {
		return path, nil
	}
	if errors.Is(err, errDamaged) {
		if removeErr := os.Remove(path); removeErr != nil && !errors.Is(removeErr, fs.ErrNotExist) {
			return "", fmt.Errorf("%s: %w, and it cannot be replaced: %w", path, err, removeErr)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := r.download(ctx, name, path); err != nil {
		return "", fmt.Errorf("download %s of %s: %w", name, r.Name, err)
	}
	return path, nil
}

func (r *Repo) download(ctx context.Context, name, path string) error {
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return fmt.Errorf("HF_HUB_OFFLINE is set, and the cache lacks it: %w", fs.ErrNotExist)
	}
	header := http.Header{}
	if token := os.Getenv("HF_TOKEN"); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	// An unset or malformed value leaves the default.
	stall, _ := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s")
	err := diskcache.Download{
		URL:      r.url + url.PathEscape(name),
		Header:   header,
		Path:     path,
		Stall:    max(stall, 0),
		Progress: r.progress,
		Verify: func(partial string, header http.Header) error {
			return checkDownload(partial, filepath.Ext(name), cmp.Or(r.pins[name], statedDigest(header)))
		},
	}.Fetch(ctx)

	refusal, refused := errors.AsType[*diskcache.StatusError](err)
	if refused && (refusal.Code == http.StatusUnauthorized || refusal.Code == http.StatusForbidden) {
		return fmt.Errorf("%w; check the name, and for a private or gated repo set HF_TOKEN to a token that may read it", err)
	}
	return err
}
