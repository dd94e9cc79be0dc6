package suite

import (
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"exemplar/internal/model/turns"
	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// fileSet is the files of one call, each read and lowered at most once. It is what
// the walker and the adapters know as the project.
type fileSet struct {
	// lower lowers a text, within the call's context.
	lower func(adapter ir.Adapter, path, text string) (*ir.File, error)
	// adapter is that of the language that is being read.
	adapter ir.Adapter
	// source is the path of the file that defines the function.
	source string

	entries          []*entry
	byPath           map[string]*entry
	byName, byFolder map[string][]string
	// timedOut is set if a parse took too long, which it may not do another time.
	timedOut atomic.Bool
}

// entry is one file. Its path is clean, where File.Path is as the caller spelled it.
type entry struct {
	File
	path string
	role ir.Role

	readOnce, lowerOnce sync.Once
	lowered             *ir.File
	// err is why it could not be read or lowered.
	err error
}

func (r *Reader) newFileSet(ctx context.Context, tenant string, files []File) (*fileSet, error) {
	set := &fileSet{byPath: make(map[string]*entry, len(files)), byName: map[string][]string{}, byFolder: map[string][]string{}}
	set.lower = func(adapter ir.Adapter, path, text string) (*ir.File, error) {
		key := r.cache.key("file", tenant, adapter.Dialect().Language, path, text)
		if lowered, found := cached[*ir.File](r.cache, key); found {
			return lowered, nil
		}
		lowered, err := r.lower(ctx, adapter, path, text)
		if errors.Is(err, syntax.ErrTooSlow) {
			set.timedOut.Store(true)
		}
		if err == nil && ctx.Err() == nil {
			r.cache.put(key, lowered, loweredBytesPerByte*int64(len(text)))
		}
		return lowered, err
	}
	for _, file := range files {
		e := &entry{File: file, path: cleanPath(file.Path)}
		if same := set.byPath[e.path]; same != nil {
			if same.Read == nil && e.Read == nil && same.Text != e.Text {
				return nil, &FileError{file.Path, errors.New("it is given twice, with different content")}
			}
			same.Named, same.Context = same.Named || e.Named, same.Context && e.Context
			continue
		}
		set.entries, set.byPath[e.path] = append(set.entries, e), e
	}
	sorted := slices.Clone(set.entries)
	slices.SortFunc(sorted, func(a, b *entry) int { return strings.Compare(a.path, b.path) })
	for _, e := range sorted {
		folder, name := path.Dir(e.path), path.Base(e.path)
		set.byName[name] = append(set.byName[name], e.path)
		set.byFolder[folder] = append(set.byFolder[folder], e.path)
	}
	return set, nil
}

// errAdapter stands for a panic in an adapter, whose value may quote the file.
var errAdapter = errors.New("it has syntax that Exemplar failed on")

// lower runs an adapter. Files are lowered on goroutines of their own, where a
// panic on one odd tree would end the process.
func (r *Reader) lower(ctx context.Context, adapter ir.Adapter, path, text string) (lowered *ir.File, err error) {
	defer func() {
		if recover() != nil {
			lowered, err = nil, errAdapter
		}
	}()
	return adapter.Lower(ctx, r.parser, path, text)
}

func cleanPath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// use sets the language that the files are read in.
func (s *fileSet) use(adapter ir.Adapter) {
	s.adapter = adapter
	for _, e := range s.entries {
		e.role = adapter.Role(e.path)
	}
}

func (e *entry) text() string {
	e.readOnce.Do(func() {
		if e.Read != nil {
			e.Text, e.err = e.Read()
		}
	})
	return e.Text
}

// Has reports whether there is a file at a path.
func (s *fileSet) Has(path string) bool { return s.byPath[path] != nil }

// Named returns the paths of the files with a base name.
func (s *fileSet) Named(base string) []string { return s.byName[base] }

// Folder returns the paths of the files in a folder.
func (s *fileSet) Folder(path string) []string { return s.byFolder[path] }

// Text returns a file's content, or "".
func (s *fileSet) Text(path string) string {
	if e := s.byPath[path]; e != nil {
		return e.text()
	}
	return ""
}

// Lower returns a lowered file, or nil.
func (s *fileSet) Lower(path string) *ir.File {
	e := s.byPath[path]
	if e == nil || e.role == ir.Foreign {
		return nil
	}
	e.lowerOnce.Do(func() {
		if text := e.text(); e.err == nil {
			e.lowered, e.err = s.lower(s.adapter, e.path, text)
		}
	})
	return e.lowered
}

// LowerSnippet lowers the source of a doctest, or returns nil.
func (s *fileSet) LowerSnippet(source string) *ir.File {
	lowered, _ := s.lower(s.adapter, ir.Snippet, source)
	return lowered
}

// IsTestCode reports whether all of a file is tests and their helpers. One that the
// user named is, if it holds tests or assertions and does not define the function.
func (s *fileSet) IsTestCode(path string) bool {
	e := s.byPath[path]
	switch {
	case e == nil:
		return false
	case e.role == ir.Tests || e.role == ir.Support:
		return true
	case !e.Named || path == s.source:
		return false
	}
	lowered := s.Lower(path)
	return lowered != nil && slices.ContainsFunc(lowered.Body, func(n *ir.Node) bool { return !n.Is(ir.Module) && checks(n) })
}

// checks reports whether a top-level statement is a test or an assertion, or a helper that
// is given what to check.
func checks(n *ir.Node) bool {
	for inner := range n.Walk() {
		if inner.Is(ir.Test) || inner.Is(ir.Assert) && !n.Is(ir.Class) && (!n.Is(ir.Func) || strings.HasPrefix(n.Name, "check")) {
			return true
		}
	}
	return false
}

// filter returns the entries that keep accepts, in order. It runs on all processors,
// and stops early when the context ends.
func filter(ctx context.Context, entries []*entry, keep func(*entry) bool) []*entry {
	kept := make([]bool, len(entries))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(entries)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(entries) && turns.Yield(ctx) == nil; i = int(next.Add(1)) - 1 {
				kept[i] = keep(entries[i])
			}
		})
	}
	workers.Wait()
	var found []*entry
	for i, e := range entries {
		if kept[i] {
			found = append(found, e)
		}
	}
	return found
}
