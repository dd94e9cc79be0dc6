package suite

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/walk"
)

const (
	// helperRounds bounds the chain of files between a test and the function.
	helperRounds = 3
	// maxHelperChecks bounds the pairs of a helper's file and a test file that a round looks at.
	maxHelperChecks = 1 << 20
)

// search returns the paths of the files that may hold tests of the target, and
// lowers them. It parses no file that does not spell one of the target's names.
func (re *reading) search(ctx context.Context) []string {
	dialect := re.files.adapter.Dialect()
	names := re.spellings(ctx, dialect)
	mentions := func(e *entry) bool { return re.target.Name == "" || hasAnyWord(e.text(), names) }
	found := filter(ctx, re.files.entries, func(e *entry) bool {
		switch {
		case e.role == ir.Foreign || e.role == ir.Source && !e.Named && (e.Context && e.path != re.files.source || len(dialect.InlineMarks) == 0):
			return false
		case e.role == ir.Source && !e.Named && !slices.ContainsFunc(dialect.InlineMarks, func(mark string) bool { return strings.Contains(e.text(), mark) }):
			return false
		}
		return mentions(e) && re.files.Lower(e.path) != nil
	})

	chosen := map[*entry]bool{}
	for round := 0; len(found) > 0; round++ {
		for _, e := range found {
			chosen[e] = true
		}
		if round == helperRounds || re.target.Name == "" {
			break
		}
		homes := re.helpersIn(found, &names)
		others := slices.DeleteFunc(slices.Clone(re.files.entries), func(e *entry) bool { return chosen[e] || e.role < ir.Support && !e.Named || e.role == ir.Foreign })
		homes = homes[:min(len(homes), maxHelperChecks/max(1, len(others)))]
		found = filter(ctx, others, func(e *entry) bool {
			return slices.ContainsFunc(homes, func(home helpers) bool { return home.areUsedBy(e, dialect) }) && re.files.Lower(e.path) != nil
		})
	}

	var paths []string
	for _, e := range re.files.entries {
		if chosen[e] && e.path == re.files.source {
			paths = slices.Insert(paths, 0, e.path)
		} else if chosen[e] && !e.Context {
			paths = append(paths, e.path)
		}
	}
	return paths
}

func hasAnyWord(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return walk.HasWord(text, word) })
}

// maxAliases bounds the other names that the target is looked for by.
const maxAliases = 16

// spellings returns the words of which a file that calls the target must have one.
func (re *reading) spellings(ctx context.Context, dialect *ir.Dialect) []string {
	name := re.target.Name
	names := []string{name}
	if walk.IsImplicit(dialect, re.target) {
		names = append(names, re.target.Owner)
		for _, d := range re.files.definitions(re.target.Path) {
			// A function beside the type may hand out its instances.
			if d.owner == "" && d.node.Is(ir.Func) && !re.target.Constructor && walk.HasWord(d.node.Def.Signature, re.target.Owner) {
				names = append(names, d.name)
			}
		}
	}
	if name == "" || dialect.Wildcard == "" || re.target.Owner != "" {
		return names
	}
	// A module that is itself a value can be imported under any name.
	if text := re.files.Text(re.target.Path); dialect.Separator == "" && (strings.Contains(text, "export default") || strings.Contains(text, "module.exports")) {
		names = append(names, stem(re.target.Path))
	}
	quoted := regexp.QuoteMeta(name)
	alias := regexp.MustCompile(`\b` + quoted + ` as (\w+)|(\w+) ?[=:] (?:\w+\.)*` + quoted + `[;,]?$`)
	for _, e := range filter(ctx, re.files.entries, func(e *entry) bool { return e.role == ir.Source && walk.HasWord(e.text(), name) }) {
		for line := range strings.Lines(e.text()) {
			if !strings.Contains(line, name) || !strings.Contains(line, " as ") && strings.HasPrefix(line, "    ") {
				continue
			}
			for _, match := range alias.FindAllStringSubmatch(strings.TrimSpace(line), -1) {
				if other := match[1] + match[2]; len(names) < maxAliases && other != "default" && other != "exports" && !slices.Contains(names, other) {
					names = append(names, other)
				}
			}
		}
	}
	return names
}

// stem returns the name that a file is imported by.
func stem(name string) string {
	base, _, _ := strings.Cut(path.Base(name), ".")
	if base == "index" || base == "__init__" || base == "mod" {
		return path.Base(path.Dir(name))
	}
	return base
}

// helpers are the functions and classes of one file that may lead to the target.
type helpers struct {
	home  *entry
	names []string
}

// helpersIn returns the helpers in some files that use any of the names, which it adds theirs to.
func (re *reading) helpersIn(files []*entry, names *[]string) []helpers {
	var homes []helpers
	known := slices.Clone(*names)
	for _, e := range files {
		if !re.files.IsTestCode(e.path) {
			continue
		}
		found := helpers{home: e}
		for range helperRounds {
			for _, n := range e.lowered.Body {
				shared := n.Is(ir.Func) || n.Is(ir.Class) && (!n.Has(ir.Runs) || !slices.ContainsFunc(n.Body, func(member *ir.Node) bool { return member.Is(ir.Test) }))
				name := n.Name
				if n.Is(ir.Assign) && (n.Kid(1).Is(ir.Name) || n.Kid(1).Is(ir.Member)) {
					shared, name = true, n.Kid(0).LastName() // it is another name for something
				}
				if !shared || name == "" || len(found.names) >= maxAliases*maxAliases || slices.Contains(found.names, name) {
					continue
				}
				if text := e.lowered.Source(n); hasAnyWord(text, known) || hasAnyWord(text, found.names) {
					found.names = append(found.names, name)
				}
			}
		}
		if len(found.names) > 0 {
			homes = append(homes, found)
			*names = append(*names, found.names[:min(len(found.names), max(0, maxAliases*maxAliases-len(*names)))]...)
		}
	}
	return homes
}

// areUsedBy reports whether a file can see the helpers and names one.
func (h helpers) areUsedBy(e *entry, dialect *ir.Dialect) bool {
	folder := path.Dir(h.home.path)
	samePackage := dialect.Wildcard == "" && path.Dir(e.path) == folder
	sharesFixtures := stem(h.home.path) == dialect.Fixtures
	return (samePackage || sharesFixtures || walk.HasWord(e.text(), stem(h.home.path))) && hasAnyWord(e.text(), h.names)
}
