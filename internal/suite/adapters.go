package suite

import (
	"path"
	"regexp"

	"exemplar/internal/lang"
	"exemplar/internal/suite/golang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/java"
	"exemplar/internal/suite/python"
	"exemplar/internal/suite/rust"
	"exemplar/internal/suite/script"
)

// adapterFor returns the adapter of a language, or nil.
func adapterFor(language string) ir.Adapter {
	switch language {
	case lang.Python:
		return python.Adapter{}
	case lang.Rust:
		return rust.Adapter{}
	case lang.Go:
		return golang.Adapter{}
	case lang.Java:
		return java.Adapter{}
	case lang.JavaScript, lang.TypeScript:
		return script.Adapter{}

	default:
		return nil
	}
}

// manifest matches the files that describe a project, and hold no cases.
var manifest = regexp.MustCompile(`^(package(-lock)?\.json|[tj]sconfig.*\.json|deno\.jsonc?|jsr\.json|go\.(mod|sum|work)|Cargo\.(toml|lock)|` +
	`pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|requirements.*\.txt|pom\.xml|(build|settings)\.gradle(\.kts)?|` +
	`(LICEN[CS]E|COPYING|NOTICE).*|Makefile|Dockerfile|\.[^/]+)$`)

// Wanted reports whether a file of a project may matter, from its base name.
func Wanted(name string) bool {
	extension := path.Ext(name)
	return lang.ForPath(name) != nil || manifest.MatchString(name) || extension == ".txt" || extension == ".rst"
}
