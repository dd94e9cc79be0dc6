package walk

import "exemplar/internal/suite/ir"

// mode is what a run is following.
type mode uint8

const (
	// testing is a test and its helpers.
	testing mode = iota
	// setUp is a fixture, a set-up method or a constant.
	setUp
	// inference is the project's own code, for the type of a result.
	inference
)

// A run may visit runSteps nodes, and all the runs of a walk walkSteps, which is
// some seconds' work. Loops within loops and helpers could otherwise take any time.
const (
	runSteps  = 4_000_000
	walkSteps = 40_000_000
	// stopEvery is how many steps pass between looks at the context.
	stopEvery = 1 << 12
)

// run follows one execution of a test, for one row of its tables.
type run struct {
	*Walker
	mode mode
	// lastStep is the value of steps at which the run gives up.
	lastStep int

	// outcome gathers what is found for the row at hand.
	outcome *outcome
	// statement is the one of the test itself that is being followed.
	statement *ir.Node
	// subtestName names the subtest that is being followed, if any.
	subtestName string
	// frame is the function that is being followed.
	frame *frame
	// doubt is true once something has run that may change what the target does.
	// pendingDoubt becomes doubt when the statement at hand ends.
	doubt, pendingDoubt bool
	// uncertain counts the enclosing statements that may not run exactly once.
	uncertain int
	// branched is true once a condition has been decided by a value.
	branched bool
	// hits counts the calls of the target so far, checks the assertions, changes the
	// alterations of objects, and serial the local variables.
	hits, checks, changes, serial int
	// oldestChanged is the least serial of a variable whose object has been changed.
	oldestChanged int

	// users lists the calls that have been given an object, and so may have changed it.
	users map[*term][]*term
	// unshown holds the calls that were assigned and are in no assertion yet, and
	// the calls of the target that are in no short case yet.
	unshown map[*term]bool
	// hidesCalls is true if one of the first kind is left when the run ends.
	hidesCalls bool
	// fields and overlay hold what the run has assigned to the test's own object
	// and to static variables. fixtures holds each fixture's one result.
	fields   map[string]*binding
	overlay  map[*binding]*binding
	fixtures map[*binding]*term

	// facts holds what assertions have shown of values: whether each is true, or not null.
	facts map[*term]bool
	// errors holds the error among each call's several results.
	errors map[*term]*term

	// rowScope binds the variables of the test's tables.
	rowScope *scope
	// rowEdits are how the test is shown for its rows.
	rowEdits edits

	// sawOwner is true once a value of the target's type has come up, and sawRival
	// once one of another type with a member of the target's name has.
	sawOwner, sawRival bool
	// namesake describes something else of the target's name that was called.
	namesake string
}

// frame is a function that is being followed.
type frame struct {
	depth  int
	result *term
	// uncertain is the run's count on entry.
	uncertain int
	// returns counts the return statements met.
	// mixed is true if they return objects of different types.
	returns int
	mixed   bool
	// leftEarly is true once it may have been left, so that what follows may not run.
	leftEarly bool
}

// flow is how a statement ends.
type flow uint8

const (
	goesOn flow = iota
	continues
	returns
)

func (w *Walker) newRun(mode mode) *run {
	return &run{Walker: w, mode: mode, lastStep: min(w.steps+runSteps, walkSteps), outcome: &outcome{}, frame: &frame{}}
}

// step counts a node, and reports whether the run may go on.
func (r *run) step() bool {
	r.steps++
	if r.steps%stopEvery == 0 && r.stopped() != nil {
		r.steps = walkSteps
	}
	if r.exhausted() || r.depth > maxDepth {
		r.doubt = true
		return false
	}
	return true
}

func (r *run) exhausted() bool { return r.steps > r.lastStep }
