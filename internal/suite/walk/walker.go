// Package walk finds the cases of one function in lowered files, in any language.
//
// It follows each test statement by statement, running nothing. That tells it
// which calls mean the function, through imports, helpers and the types of
// receivers, and what each name stands for. An assertion whose names can all be
// written out with certainty is reduced to a short case. Any other test that
// calls the function is kept whole, with the definitions that it needs.
package walk

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"exemplar/internal/model/turns"
	"exemplar/internal/suite/ir"
	"exemplar/internal/testcase"
)

// Project gives the walker its files.
type Project interface {
	ir.Project
	// Lower returns a file in its lowered form, or nil if it cannot be read.
	Lower(path string) *ir.File
	// LowerSnippet lowers a doctest's source, or returns nil.
	LowerSnippet(source string) *ir.File
	// IsTestCode reports whether all of a file is tests and their helpers.
	IsTestCode(path string) bool
	// DefinesElsewhere reports whether a source other than the target's has a function of a name.
	DefinesElsewhere(name string) bool
}

// Target is the function whose cases are wanted. With no Name, every test is a case.
type Target struct {
	Name string
	// Owner is the type that it is a member of, if that is known.
	Owner string
	// Method is true if it is called on an object, even of an unknown type.
	Method bool
	// Constructor is true if calling Owner calls it.
	Constructor bool
	// Path is the file that defines it or is to, if that is known.
	Path string
	// Definitions are its overloads in that file. A new function has none.
	Definitions []*ir.Node
}

// Reducer turns the text of an assertion into a short case, and reports whether
// it is certain what the assertion says.
type Reducer func(assertion string) (testcase.Example, bool)

// Skip is a test that names the target and gave no case.
type Skip struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Reason completes a sentence about the test: "is marked as skipped".
	Reason string `json:"reason"`
}

// Findings is what a walk found.
type Findings struct {
	Examples []testcase.Example
	Skipped  []Skip
	// DocLines holds the lines of the target's Def.Doc that were read as cases, counting from 0.
	DocLines map[int]bool
	// Calls counts the calls of each of its overloads.
	Calls map[*ir.Node]int
}

// Walker reads the cases of one target. It is not safe for concurrent use.
type Walker struct {
	project Project
	adapter ir.Adapter
	dialect *ir.Dialect
	target  Target
	reduce  Reducer
	stopped func() error
	// hasNamesake reports whether another source has a function of the target's name.
	hasNamesake func() bool
	// roundsDoctests is Dialect.RoundsDoctests for the project.
	roundsDoctests func() bool
	// isUnsteady reports whether the target's body draws on chance or the clock.
	isUnsteady func() bool

	// countsSetUp lets a call in a fixture or a constant make a case of a test.
	countsSetUp bool
	// sawSetUpCall is true once such a call has been passed over.
	sawSetUpCall bool
	// function and owner are the target and its type, or stand-ins if they are new.
	function, owner *binding

	files   map[string]*scope
	located map[location][]string
	results map[resultKey]value
	shown   map[shownKey]*shownTest
	// effects caches effectsOf.
	effects map[*ir.Node]effects
	// steps counts the nodes visited in all runs, and depth the evaluations under way.
	steps, depth int
	// inferring counts the functions whose results are being inferred.
	inferring int

	found Findings
	// reported holds the hashes, under seed, of the cases and skips so far.
	reported map[uint64]bool
	seed     maphash.Seed
	// namesakes are the tests that call something else of the target's name.
	namesakes []Skip
}

// New returns a Walker.
func New(project Project, adapter ir.Adapter, target Target, reduce Reducer) *Walker {
	w := &Walker{project: project, adapter: adapter, dialect: adapter.Dialect(), target: target, reduce: reduce, seed: maphash.MakeSeed()}
	w.hasNamesake = sync.OnceValue(func() bool { return project.DefinesElsewhere(target.Name) })
	w.roundsDoctests = sync.OnceValue(func() bool { return w.dialect.RoundsDoctests != nil && w.dialect.RoundsDoctests(project) })
	w.isUnsteady = sync.OnceValue(func() bool { return slices.ContainsFunc(target.Definitions, w.callsUnsteady) })
	return w
}

// Read returns the cases in the files. A test that reaches the target only
// through its set-up gives a case only if no test calls the target itself.
func (w *Walker) Read(ctx context.Context, paths []string) (Findings, error) {
	w.stopped = func() error { return turns.Yield(ctx) }
	w.read(paths)
	if len(w.found.Examples) == 0 && w.sawSetUpCall {
		w.countsSetUp = true
		w.read(paths)
	}
	return w.found, ctx.Err()
}

func (w *Walker) read(paths []string) {
	w.files, w.located = map[string]*scope{}, map[location][]string{}
	w.results, w.shown = map[resultKey]value{}, map[shownKey]*shownTest{}
	w.found, w.reported = Findings{}, map[uint64]bool{}
	w.steps, w.namesakes = 0, nil
	w.bindTarget()
	for _, path := range paths {
		w.readPath(path)
	}
	w.skipNamesakes()
}

// readPath lets one odd test cost the rest of its file, and no more. The value of
// a panic may quote the file, so it is not passed on.
func (w *Walker) readPath(path string) {
	defer func() {
		if recover() != nil {
			w.depth, w.inferring = 0, 0
			w.skip(path, 1, "is in a file that Exemplar failed on part of the way through")
		}
	}()
	if top := w.fileScope(path); top != nil && w.stopped() == nil {
		w.readFile(top)
	}
}

// skipNamesakes lists the tests that gave no case in any class that runs them.
func (w *Walker) skipNamesakes() {
	gave := map[Skip]bool{}
	for _, e := range w.found.Examples {
		gave[Skip{Path: e.Origin.Path, Line: e.Origin.TestLine}] = true
	}
	for _, namesake := range w.namesakes {
		at := Skip{Path: namesake.Path, Line: namesake.Line}
		if !gave[at] {
			gave[at] = true
			w.found.Skipped = append(w.found.Skipped, namesake)
		}
	}
}

// once reports whether this is the first time that it is given these parts. A
// mixin's test, for one, is walked for each class that inherits it.
func (w *Walker) once(parts ...string) bool {
	var hash maphash.Hash
	hash.SetSeed(w.seed)
	for _, part := range parts {
		maphash.WriteComparable(&hash, part)
	}
	key := hash.Sum64()
	first := !w.reported[key]
	w.reported[key] = true
	return first
}

func (w *Walker) skip(path string, line int, reason string) {
	if w.once(path, fmt.Sprint(line), reason) {
		w.found.Skipped = append(w.found.Skipped, Skip{Path: path, Line: line, Reason: reason})
	}
}
