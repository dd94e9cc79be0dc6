package script

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
)

func extensions() []string {
	return []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"}
}

// Locate finds a module by a relative path, by an alias of tsconfig.json, or by the
// name of one of the project's own packages. What is built is found by its source.
func (Adapter) Locate(project ir.Project, from, module, _ string) []string {
	var found string
	switch {
	case module == "." || module == ".." || strings.HasPrefix(module, "./") || strings.HasPrefix(module, "../"):
		found = byPath(project, path.Join(path.Dir(from), module))
	case !strings.HasPrefix(module, "node:"):
		found = byAlias(project, from, module)
		if found == "" {
			found = byPackageName(project, module)
		}
	}
	if found == "" {
		return nil
	}
	return []string{found}
}

// byPath returns the file that a path means, which may be a package's folder.
func byPath(project ir.Project, name string) string {
	if found := file(project, name); found != "" && !project.Has(path.Join(name, "package.json")) {
		return found
	}
	if project.Has(path.Join(name, "package.json")) {
		return inPackage(project, name, ".")
	}
	return sourceOf(project, name)
}

// file returns the file at a path that may lack its extension, or have that of the
// compiled file, or be a folder with an index.
func file(project ir.Project, name string) string {
	stem := name
	if slices.Contains(extensions(), path.Ext(name)) {
		if project.Has(name) {
			return name
		}
		stem = strings.TrimSuffix(name, path.Ext(name))
	}
	for _, start := range []string{stem, path.Join(stem, "index")} {
		for _, extension := range extensions() {
			if project.Has(start + extension) {
				return start + extension
			}
		}
	}
	return ""
}

// built parts a path around the folders that a compiler writes to.
var built = regexp.MustCompile(`^(.*?/)??((?:(?:dist|distribution|build|lib|out|esm?|cjs|umd|src)(?:/|$))+)(.*)$`)

// sourceOf returns the source of a built file. A bundle's is the index.
func sourceOf(project ir.Project, name string) string {
	if found := file(project, name); found != "" {
		return found
	}
	parts := built.FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	inner := []string{parts[3]}
	if !strings.Contains(parts[3], "/") && parts[2] != "src/" {
		bundle, _, _ := strings.Cut(parts[3], ".")
		initial := min(1, len(bundle))
		inner = append(inner, bundle, "index", strings.ToUpper(bundle[:initial])+bundle[initial:], "main")
	}
	for _, rest := range inner {
		for _, folder := range []string{"src", "source", "lib", "."} {
			if found := file(project, path.Join(parts[1], folder, rest)); found != "" {
				return found
			}
		}
	}
	return ""
}

// manifest is what a package.json says of the package's modules.
type manifest struct {
	Name, Source, Module, Main string
	Exports, Imports           any
}

func readManifest(project ir.Project, folder string) manifest {
	var m manifest
	// One that cannot be read leaves the usual places to try.
	_ = json.Unmarshal([]byte(project.Text(path.Join(folder, "package.json"))), &m)
	return m
}

// inPackage returns the file for "." or "./part" of the package in a folder.
func inPackage(project ir.Project, folder, part string) string {
	m := readManifest(project, folder)
	candidates := mapped(m.Exports, part)
	if part == "." {
		candidates = append(candidates, m.Source, m.Module, m.Main)
	}
	for _, candidate := range append(candidates, part, "src/"+part, "source/"+part, "lib/"+part) {
		if found := sourceOf(project, path.Join(folder, candidate)); candidate != "" && found != "" {
			return found
		}
	}
	return ""
}

// mapped returns the paths that a package's exports or imports give a name, under any condition.
func mapped(entry any, name string) []string {
	if target, isPath := entry.(string); isPath && name == "." {
		return []string{target}
	}
	entries, _ := entry.(map[string]any)
	var paths []string
	// In reverse order a name comes before the patterns that also fit it.
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(entries))) {
		star, fits := fit(key, name)
		switch {
		case fits:
			for _, target := range mapped(entries[key], ".") {
				paths = append(paths, strings.ReplaceAll(target, "*", star))
			}
		case key != "types" && !strings.HasPrefix(key, ".") && !strings.HasPrefix(key, "#"):
			paths = append(paths, mapped(entries[key], name)...)
		}
	}
	return paths
}

// fit matches a name against a pattern with at most one star, and returns what that stands for.
func fit(pattern, name string) (star string, fits bool) {
	before, after, hasStar := strings.Cut(pattern, "*")
	rest, starts := strings.CutPrefix(name, before)
	star, ends := strings.CutSuffix(rest, after)
	return star, starts && ends && (hasStar || star == "")
}

func byPackageName(project ir.Project, module string) string {
	for _, manifestPath := range project.Named("package.json") {
		first, _, _ := strings.Cut(module, "/")
		if !strings.Contains(project.Text(manifestPath), `"`+first) {
			continue
		}
		folder := path.Dir(manifestPath)
		part, isOwn := strings.CutPrefix(module+"/", readManifest(project, folder).Name+"/")
		if isOwn {
			return inPackage(project, folder, strings.TrimSuffix("./"+part, "/"))
		}
	}
	return ""
}

// A tsconfig.json may have comments and trailing commas, so it is searched, not decoded.
var (
	pathAlias = regexp.MustCompile(`(?m)(?:^|[{,])\s*"([^"]+)"\s*:\s*\[\s*"([^"]+)"`)
	baseURL   = regexp.MustCompile(`(?m)(?:^|[{,])\s*"baseUrl"\s*:\s*"([^"]*)"`)
	// rootAlias matches the names that bundlers are commonly told to give the sources.
	rootAlias = regexp.MustCompile(`^(?:[@~#$]|~~|@?src|\$lib)/(.*)`)
)

// byAlias tries the aliases of each folder above a file, nearest first.
func byAlias(project ir.Project, from, module string) string {
	for folder := path.Dir(from); ; folder = path.Dir(folder) {
		for _, candidate := range aliases(project, folder, module) {
			if found := sourceOf(project, path.Join(folder, candidate)); found != "" && !strings.HasSuffix(found, ".d.ts") {
				return found
			}
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}

// aliases returns the paths that the files in a folder give a module.
func aliases(project ir.Project, folder, module string) []string {
	var paths []string
	for _, name := range []string{"tsconfig.json", "jsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "tsconfig.test.json"} {
		config, base := project.Text(path.Join(folder, name)), ""
		if match := baseURL.FindStringSubmatch(config); match != nil {
			base = cmp.Or(match[1], ".")
		}
		_, listed, _ := strings.Cut(config, `"paths"`)
		for _, match := range pathAlias.FindAllStringSubmatch(listed, -1) {
			if star, fits := fit(match[1], module); fits {
				paths = append(paths, path.Join(base, strings.ReplaceAll(match[2], "*", star)))
			}
		}
		if base != "" && !isStandard(module) {
			paths = append(paths, path.Join(base, module))
		}
	}
	if strings.HasPrefix(module, "#") {
		paths = append(paths, mapped(readManifest(project, folder).Imports, module)...)
	}
	if match := rootAlias.FindStringSubmatch(module); match != nil {
		paths = append(paths, "src/"+match[1], "src/lib/"+match[1], match[1])
	}
	return paths
}
