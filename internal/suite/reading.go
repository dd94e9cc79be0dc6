package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/project"
	"exemplar/internal/suite/table"
	"exemplar/internal/suite/walk"
)

// reading is one call of Read.
type reading struct {
	query    Query
	files    *fileSet
	language *lang.Language
	// tables are the named files that hold data rather than code.
	tables []*entry

	target walk.Target
	// exists is true if the files define the target, and class is the type that it
	// constructs, if it does.
	exists bool
	class  *ir.Node
	// function is the signature, taken apart.
	function lang.Function
	result   Result
}

func (r *Reader) open(ctx context.Context, tenant string, files []File, query Query) (*reading, error) {
	set, err := r.newFileSet(ctx, tenant, files)
	if err != nil {
		return nil, err
	}
	if query.Source != "" {
		set.source = cleanPath(query.Source)
	}
	re := &reading{query: query, files: set}
	re.language = lang.Find(cmp.Or(query.Language, set.likeliestLanguage(query)))
	if re.language == nil || adapterFor(re.language.Name) == nil {
		return nil, &QueryError{"language", "must be one of " + strings.Join(lang.Names(), ", ")}
	}
	set.use(adapterFor(re.language.Name))
	re.result.Language = re.language.Name
	return re, re.sortNamedFiles()
}

// sortNamedFiles decides how to read the named files that are not code by their names.
func (re *reading) sortNamedFiles() error {
	for _, e := range re.files.entries {
		other := lang.ForPath(e.path)
		switch {
		case !e.Named || manifest.MatchString(path.Base(e.path)):
		case other == re.language && e.role == ir.Foreign:
			e.role = ir.Tests
		case other != nil:
			if e.role == ir.Foreign && e.path != re.files.source {
				re.warn("%s was not read: it is %s, and the function is %s.", e.Path, other.Title, re.language.Title)
			}
		case e.text() == "":
		case !table.Reads(e.path):
			if !re.files.isCode(re.files.adapter, e) {
				return &FileError{e.Path, fmt.Errorf("%s files cannot be read; save the cases as CSV, JSON or one a line in a .txt file", path.Ext(e.path))}
			}
			e.role = ir.Tests
		case mayBePasted(e.path) && re.files.isCode(re.files.adapter, e):
			e.role = ir.Tests
		default:
			re.tables = append(re.tables, e)
			if re.language.Name == lang.Python && hasDoctests(e) {
				e.role = ir.Source
			}
		}
	}
	return nil
}

func (re *reading) warn(format string, args ...any) {
	re.result.Warnings = append(re.result.Warnings, fmt.Sprintf(format, args...))
}

func (re *reading) read(ctx context.Context) (Result, error) {
	if err := re.findTarget(ctx); err != nil {
		return Result{}, err
	}
	definition := re.mainDefinition(nil)
	re.declare(definition)
	paths := re.search(ctx)
	found, err := walk.New(re.files, re.files.adapter, re.target, re.reduce).Read(ctx, paths)
	if err != nil {
		return Result{}, err
	}
	if used := re.mainDefinition(found.Calls); used != definition {
		re.declare(used)
		definition = used
	}
	re.describe(definition, found.DocLines)
	re.result.Examples, re.result.Skipped = found.Examples, found.Skipped
	if err := re.readTables(); err != nil {
		return Result{}, err
	}
	unknown := re.target.Name != "" && re.result.Signature == "" && !re.exists && len(re.result.Examples) == 0
	if err := re.reportUnreadable(); err != nil {
		return Result{}, err
	}
	if unknown && !slices.ContainsFunc(found.Skipped, func(skip Skip) bool { return !strings.HasPrefix(skip.Reason, "calls ") }) {
		return Result{}, &FunctionError{Function: re.result.Function, Candidates: re.candidates(ctx)}
	}
	re.restorePaths()
	return re.result, nil
}

func (re *reading) readTables() error {
	for _, e := range re.tables {
		file, err := table.Read(e.path, e.text(), re.language, re.function)
		if err != nil {
			return &FileError{e.Path, err}
		}
		re.result.Examples = append(re.result.Examples, file.Examples...)
		for _, skip := range file.Skipped {
			re.result.Skipped = append(re.result.Skipped, Skip{Path: e.path, Line: skip.Line, Reason: skip.Reason})
		}
		if len(file.Ignored) > 0 {
			re.warn("%s: these columns were not used: %s.", e.Path, strings.Join(file.Ignored, ", "))
		}
	}
	return nil
}

// reportUnreadable names the files that were passed over. One that the user named
// is an error if nothing else gave a case.
func (re *reading) reportUnreadable() error {
	for _, e := range re.files.entries {
		if e.err == nil || !re.mayMatter(e) {
			continue
		}
		if e.Named && len(re.result.Examples) == 0 {
			return e.failure()
		}
		reason := strings.TrimPrefix(e.err.Error(), "it ")
		re.result.Skipped = append(re.result.Skipped, Skip{Path: e.path, Line: 1, Reason: "is in a file that " + reason})
		re.warn("%s was passed over: it %s.", e.Path, reason)
	}
	return nil
}

// mayMatter reports whether a file that could not be read may hold tests of the function.
func (re *reading) mayMatter(e *entry) bool {
	switch {
	case e.Named || re.target.Name == "" || e.role > ir.Source:
		return true
	case e.Text == "":
		return !errors.Is(e.err, project.ErrBinary)
	}
	return walk.HasWord(e.Text, re.target.Name)
}

// failure returns why the file could not be read, as a sentence after its path.
func (e *entry) failure() error {
	if strings.HasPrefix(e.err.Error(), "it ") {
		return &FileError{e.Path, e.err}
	}
	return &FileError{e.Path, fmt.Errorf("it %w", e.err)}
}

// restorePaths spells each path as the caller did.
func (re *reading) restorePaths() {
	restore := func(path *string) {
		if e := re.files.byPath[*path]; e != nil {
			*path = e.Path
		}
	}
	for i := range re.result.Examples {
		restore(&re.result.Examples[i].Origin.Path)
	}
	for i := range re.result.Skipped {
		restore(&re.result.Skipped[i].Path)
	}
}
