package intake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"exemplar/api"
	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
	"exemplar/internal/suite/table"
	"exemplar/internal/testcase"
)

// Paths says which files of a disk to read.
type Paths struct {
	// Source is the file that defines the function. Without Examples, its whole project is searched for tests.
	Source string
	// Examples are files and folders of cases.
	Examples []string
}

// ReadDisk is Read with files from a disk besides the request's.
func (r *Reader) ReadDisk(ctx context.Context, in Input, disk *project.Disk, paths Paths) (*Request, error) {
	var named listing
	for _, name := range paths.Examples {
		if err := named.addExamples(ctx, disk, name); err != nil {
			return nil, err
		}
	}
	if paths.Source == "" {
		return r.readListing(ctx, in, named)
	}

	home, err := disk.Project(paths.Source)
	if err != nil {
		return nil, fmt.Errorf("%s %w", paths.Source, err)
	}
	in.Source = home.Source.Path
	source, err := home.Source.Read()
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return nil, fmt.Errorf("%s %w", paths.Source, err)
	}
	search := func(p project.Project) (*Request, error) {
		found, err := p.Files(ctx, suite.Wanted)
		if err != nil {
			return nil, err
		}
		all := listing{files: []suite.File{{Path: home.Source.Path, Text: source}}}
		all.files, all.skipped = append(all.files, named.files...), slices.Clip(named.skipped)
		all.add(found, func(f *suite.File) { f.Context = paths.Examples != nil && f.Path != in.Source })
		return r.readListing(ctx, in, all)
	}
	req, err := search(home)
	// A package of a workspace may keep its tests in another.
	if workspace, ok := home.Workspace(); ok && paths.Examples == nil && (err != nil || !req.hasTestsBeyond(in.Source)) {
		if wider, widerErr := search(workspace); widerErr == nil {
			req, err = wider, nil
		}
	}
	switch {
	case isNew && err != nil:
		return nil, fmt.Errorf("%s does not exist; %w", paths.Source, err)
	case isNew:
		req.warnings = append(req.warnings, fmt.Sprintf("%s does not exist yet, so it gave no signature or description.", paths.Source))
	}
	return req, err
}

func (r *Request) hasTestsBeyond(source string) bool {
	for _, e := range r.Examples {
		if e.Origin.Path != source || e.Origin.Kind != testcase.Doctest {
			return true
		}
	}
	return false
}

func (r *Reader) readListing(ctx context.Context, in Input, l listing) (*Request, error) {
	req, err := r.read(ctx, in, l.files)
	if err == nil {
		req.skipped = append(req.skipped, l.skipped...)
	}
	return req, err
}

// listing is files to read, and what could not be listed.
type listing struct {
	files   []suite.File
	skipped []api.Skip
}

func (l *listing) add(found project.Listing, mark func(*suite.File)) {
	for _, f := range found.Files {
		l.files = append(l.files, suite.File{Path: f.Path, Read: f.Read})
		mark(&l.files[len(l.files)-1])
	}
	for _, skip := range found.Skipped {
		l.skipped = append(l.skipped, api.Skip{Path: skip.Path, Reason: skip.Reason})
	}
}

// addExamples adds a file that the user named, or the tests and tables of a folder.
func (l *listing) addExamples(ctx context.Context, disk *project.Disk, name string) error {
	if !disk.IsFolder(name) {
		file := disk.File(name)
		text, err := file.Read()
		if err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		l.files = append(l.files, suite.File{Path: file.Path, Text: text, Named: true})
		return nil
	}
	isTable := func(name string) bool { return path.Ext(name) != "" && table.Reads(name) }
	found, err := disk.Folder(ctx, name, func(name string) bool { return suite.Wanted(name) || isTable(name) })
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	l.add(found, func(f *suite.File) { f.Named = true })
	return nil
}
