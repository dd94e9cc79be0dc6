package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

var (
	errLoop         = errors.New("is a link that loops")
	errLinkedFolder = errors.New("is a link to a folder outside the project")
)

// Listing is the files of a folder, in the order of their paths.
type Listing struct {
	Files []File
	// Skipped leaves out what is ignored, vendored or not wanted. That a file is
	// binary or too large shows when it is read.
	Skipped []Skip
}

// Skip is something in a folder that could not be listed.
type Skip struct {
	Path string
	// Reason completes a sentence that starts with the path.
	Reason string
}

// Folder lists the files below a folder, less what git ignores and what is
// vendored, hidden, a virtual environment or build output. It keeps the files
// whose base name is wanted, or all if wanted is nil. Links to files are
// followed, and links to folders are not.
func (d *Disk) Folder(ctx context.Context, path string, wanted func(name string) bool) (Listing, error) {
	return d.list(ctx, d.resolve(d.absolute(path)), wanted, nil)
}

type walker struct {
	Listing
	disk   *Disk
	top    string
	wanted func(name string) bool
	// own names the folders that are the project's own, whatever they look like.
	own []string
	// targets maps the listed links to the files that they lead to.
	targets map[string]string
}

func (d *Disk) list(ctx context.Context, dir string, wanted func(string) bool, own []string) (Listing, error) {
	entries, err := d.entries(dir)
	if err != nil {
		return Listing{}, fmt.Errorf("%s %w", d.relative(dir), err)
	}
	w := walker{disk: d, top: dir, wanted: wanted, own: own, targets: map[string]string{}}
	if err := w.walk(ctx, dir, entries, d.inheritedRules(dir)); err != nil {
		return Listing{}, err
	}
	w.dropAliases()
	return w.Listing, nil
}

func (d *Disk) entries(dir string) ([]fs.DirEntry, error) {
	folder, err := d.open(dir, os.O_RDONLY|syscall.O_NONBLOCK)
	if err != nil {
		return nil, unreadable(err)
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	if err != nil {
		return nil, unreadable(err)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (w *walker) walk(ctx context.Context, dir string, entries []fs.DirEntry, rules ignoreRules) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if holds(entries, ".gitignore") {
		rules = rules.with(dir, w.disk.optional(dir, ".gitignore"))
	}
	for _, entry := range entries {
		name := entry.Name()
		isLink := entry.Type() == fs.ModeSymlink
		mayBeFolder := isLink || entry.IsDir()
		if mayBeFolder && isForeign(name, entries) && !slices.Contains(w.own, name) || !mayBeFolder && !w.wants(name) {
			continue
		}
		abs := filepath.Join(dir, name)
		switch {
		case rules.ignores(abs, entry.IsDir()):
		case isLink:
			w.link(abs)
		case entry.IsDir():
			if err := w.enter(ctx, abs, rules); err != nil {
				return err
			}
		default:
			w.add(abs, entry.Type())
		}
	}
	return nil
}

func (w *walker) wants(name string) bool { return w.wanted == nil || w.wanted(name) }

func (w *walker) enter(ctx context.Context, dir string, rules ignoreRules) error {
	entries, err := w.disk.entries(dir)
	if err != nil {
		w.skip(dir, err)
		return nil
	}
	if holdsForeign(entries) && !slices.Contains(w.own, filepath.Base(dir)) {
		return nil
	}
	return w.walk(ctx, dir, entries, rules)
}

func (w *walker) add(abs string, mode fs.FileMode) {
	if !mode.IsRegular() {
		w.skip(abs, ErrSpecial)
		return
	}
	w.Files = append(w.Files, w.disk.file(abs))
}

func (w *walker) link(abs string) {
	wanted := w.wants(filepath.Base(abs))
	info, err := w.disk.stat(abs)
	if err != nil {
		if wanted || !errors.Is(err, fs.ErrNotExist) {
			w.skip(abs, unreadable(err))
		}
		return
	}
	target := w.disk.resolve(abs)
	switch {
	case info.IsDir() && contains(target, abs):
		w.skip(abs, errLoop)
	case info.IsDir() && !contains(w.top, target):
		w.skip(abs, errLinkedFolder)
	case !info.IsDir() && wanted:
		w.targets[abs] = target
		w.add(abs, info.Mode())
	}
}

func (w *walker) skip(abs string, reason error) {
	w.Skipped = append(w.Skipped, Skip{w.disk.file(abs).Path, reason.Error()})
}

// dropAliases removes the links to files that are listed under their own names.
func (w *walker) dropAliases() {
	if len(w.targets) == 0 {
		return
	}
	listed := make(map[string]bool, len(w.Files))
	for _, file := range w.Files {
		listed[file.abs] = true
	}
	w.Files = slices.DeleteFunc(w.Files, func(file File) bool { return listed[w.targets[file.abs]] })
}
