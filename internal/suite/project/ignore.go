package project

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// ignoreRules are the rules of git that are in force in one folder.
type ignoreRules struct {
	// top is the folder that the matcher's paths start from.
	top     string
	files   []ignoreFile
	matcher *gitignore.Matcher
}

type ignoreFile struct{ dir, text string }

// with returns the rules for dir, whose .gitignore holds the text.
func (r ignoreRules) with(dir, text string) ignoreRules {
	if text == "" {
		return r
	}
	r.files = append(slices.Clip(r.files), ignoreFile{r.inside(dir), text})
	r.matcher = gitignore.New("")
	for _, file := range r.files {
		r.matcher.AddPatterns([]byte(file.text), file.dir)
	}
	return r
}

func (r ignoreRules) inside(abs string) string {
	return strings.TrimPrefix(filepath.ToSlash(abs[len(r.top):]), "/")
}

func (r ignoreRules) ignores(abs string, isDir bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(r.inside(abs), isDir)
}

// inheritedRules returns what the repository around dir says of it. If that is
// to ignore dir altogether, the rules are dropped: the user asked for this folder.
func (d *Disk) inheritedRules(dir string) ignoreRules {
	top, found := d.nearest(dir, func(dir string) bool { return d.has(dir, ".git") })
	if !found {
		return ignoreRules{top: dir}
	}
	rules := ignoreRules{top: top}.with(top, d.optional(d.gitFolder(top), "info", "exclude"))
	if top == dir {
		return rules
	}
	above := top
	for name := range strings.SplitSeq(rules.inside(dir), "/") {
		rules = rules.with(above, d.optional(above, ".gitignore"))
		above = filepath.Join(above, name)
	}
	if rules.ignores(dir, true) {
		return ignoreRules{top: dir}
	}
	return rules
}

// gitFolder returns the folder with a repository's settings. In a linked
// worktree or a submodule, .git is a file that points to it.
func (d *Disk) gitFolder(top string) string {
	pointer, isFile := strings.CutPrefix(d.optional(top, ".git"), "gitdir:")
	if !isFile {
		return filepath.Join(top, ".git")
	}
	dir := strings.TrimSpace(pointer)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(top, dir)
	}
	return filepath.Join(dir, strings.TrimSpace(d.optional(dir, "commondir")))
}

// isForeign reports whether a folder's name alone shows that it holds other
// people's code or a tool's output. Its siblings tell which tools are in use.
func isForeign(name string, siblings []fs.DirEntry) bool {
	switch name {
	case "node_modules", "bower_components", "jspm_packages", "site-packages", "dist-packages", "__pycache__", "__pypackages__",
		"vendor", "_vendor", "vendored", "third_party", "third-party", "thirdparty":
		return true
	}
	return strings.HasPrefix(name, ".") || slices.ContainsFunc(manifests, func(m manifest) bool {
		return slices.Contains(m.outputs, name) && holds(siblings, m.name)
	})
}

// holdsForeign reports whether a folder's entries are those of another
// repository, a virtual environment or a cache, whatever its name is.
func holdsForeign(entries []fs.DirEntry) bool {
	return holds(entries, ".git") || holds(entries, "pyvenv.cfg") || holds(entries, "conda-meta") || holds(entries, "CACHEDIR.TAG")
}

// holds searches entries that are sorted by name.
func holds(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	return found
}
