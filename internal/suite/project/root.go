package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// manifest is a file that marks the top of a project.
type manifest struct {
	name string
	// outputs are the folders beside it that its tools build into.
	outputs []string
	// workspace is text that it holds when it gathers the projects below it.
	workspace string
}

// always is a manifest's workspace when its presence is enough.
const always = "\n"

var manifests = []manifest{
	{"pyproject.toml", []string{"build", "dist"}, ".workspace]"},
	{"setup.py", []string{"build", "dist"}, ""},
	{"setup.cfg", []string{"build", "dist"}, ""},
	{"Pipfile", nil, ""},
	{"package.json", []string{"build", "dist", "out", "coverage"}, `"workspaces"`},
	{"deno.json", []string{"dist"}, `"workspace"`},
	{"deno.jsonc", []string{"dist"}, `"workspace"`},
	{"pnpm-workspace.yaml", nil, always},
	{"go.mod", nil, ""},
	{"go.work", nil, always},
	{"Cargo.toml", []string{"target"}, "[workspace"},
	{"pom.xml", []string{"target"}, "<modules>"},
	{"build.gradle", []string{"build"}, ""},
	{"build.gradle.kts", []string{"build"}, ""},
	{"settings.gradle", nil, always},
	{"settings.gradle.kts", nil, always},
}

// Project is a source file and the folder in which its tests are looked for.
type Project struct {
	// Source need not exist yet.
	Source File
	// Root is relative to the Disk's folder, with forward slashes.
	Root string

	dir string
}

// Project returns the project of a source file: the nearest folder above it
// with a manifest or .git. With neither, it is the folder that holds the file's
// package or its src folder.
func (d *Disk) Project(source string) (Project, error) {
	file := d.File(source)
	if d.root != nil && !contains(d.base, file.abs) {
		return Project{}, fmt.Errorf("%s %w", source, ErrOutside)
	}
	start := filepath.Dir(file.abs)
	dir, found := d.nearest(start, d.isRoot)
	if !found {
		dir = d.aboveSources(start)
	}
	return Project{Source: file, Root: d.file(dir).Path, dir: dir}, nil
}

// Workspace returns the workspace or repository that holds the project, if
// there is one. It is where to look next when a package has no tests of its own.
func (p Project) Workspace() (Project, bool) {
	d := p.Source.disk
	above, ok := d.parent(p.dir)
	if !ok || d.has(p.dir, ".git") {
		return Project{}, false
	}
	dir, found := d.nearest(above, d.isWorkspace)
	if !found || isHome(dir) {
		return Project{}, false
	}
	return Project{Source: p.Source, Root: d.file(dir).Path, dir: dir}, true
}

// Files lists the project, as Disk.Folder does. A folder that shares its name
// with a part of the source's path is never taken for vendored code or build
// output: the tests of shop/vendor/Price.java are in a folder named vendor too.
func (p Project) Files(ctx context.Context, wanted func(name string) bool) (Listing, error) {
	inside, _ := filepath.Rel(p.dir, p.Source.abs)
	inside = strings.TrimSuffix(inside, filepath.Ext(inside))
	return p.Source.disk.list(ctx, p.dir, wanted, strings.Split(inside, string(filepath.Separator)))
}

// nearest returns dir, or the first folder above it, that passes the test.
func (d *Disk) nearest(dir string, test func(dir string) bool) (string, bool) {
	for ok := true; ok; dir, ok = d.parent(dir) {
		if test(dir) {
			return dir, true
		}
	}
	return "", false
}

func (d *Disk) isRoot(dir string) bool {
	if d.has(dir, ".git") {
		return true
	}
	return slices.ContainsFunc(manifests, func(m manifest) bool {
		// Inside a Python package, setup.py is a module like any other.
		return d.has(dir, m.name) && (m.name != "setup.py" || !d.has(dir, "__init__.py"))
	})
}

func (d *Disk) isWorkspace(dir string) bool {
	return d.has(dir, ".git") || slices.ContainsFunc(manifests, func(m manifest) bool {
		return m.workspace != "" && strings.Contains(d.optional(dir, m.name), m.workspace)
	})
}

// isHome tells a repository of settings, which holds everything that its user has.
func isHome(dir string) bool {
	home, err := os.UserHomeDir()
	return err == nil && dir == home
}

// aboveSources climbs out of the folders that hold only sources by convention.
func (d *Disk) aboveSources(start string) string {
	dir, found := d.nearest(start, func(dir string) bool {
		isSources := slices.Contains([]string{"src", "lib"}, filepath.Base(dir))
		inMaven := strings.Contains(filepath.ToSlash(dir)+"/", "/src/main/")
		return !isSources && !inMaven && !d.has(dir, "__init__.py")
	})
	if !found {
		return d.base
	}
	return dir
}
