package ir

// Flags qualify a node.
type Flags uint64

// The flags, each with the kinds that it applies to.
const (
	// Plain marks a String whose Name is its value.
	Plain Flags = 1 << iota
	// Falsy marks a Scalar or a String that a condition takes as false.
	Falsy
	// Frozen marks a List that cannot change, such as a tuple.
	Frozen
	// Unordered marks a List or a Record that is not gone through in the order written.
	// Such a List is a set, which holds equal members once.
	Unordered
	// Stateful marks a Scalar that changes as it is used, as /a/g does.
	Stateful
	// Loose marks a List pattern that gives a row which is no list to its first name.
	Loose
	// Named marks a Spread of arguments by name.
	Named
	// Infix marks a Choice whose condition is in the middle.
	Infix
	// Brackets marks a Wrap that is only brackets.
	Brackets
	// Constructs marks a Call that makes an instance of what it calls: new.
	Constructs
	// Declares marks an Assign that makes a new variable in the current scope.
	Declares
	// Updates marks an Assign such as x += 1.
	Updates
	// Static marks a Func whose Self is its class.
	Static
	// Property marks a Func that runs when it is read.
	Property
	// Constructor marks the Func that runs when its class is called.
	Constructor
	// Fixture marks a Func whose result is given to parameters of its name.
	Fixture
	// SetUp marks a Func that runs before each test in its scope. It needs no Name.
	SetUp
	// Runs marks a Class whose tests are run. Those of any other Class, such as a
	// mixin, run in the classes that inherit them.
	Runs
	// TestCode marks a Module of a source file that holds only tests and their helpers.
	TestCode
	// Reports marks a Group that a runner reports as a test, with its Tests as subtests.
	Reports
	// Altered marks a Test, Class or Group that runs under something which may
	// change results, such as a patch or a frozen clock. Its tests are kept whole.
	Altered
	// Handle marks a parameter that is the runner's own, such as t *testing.T.
	Handle
	// Broken marks a statement with a syntax error in it.
	Broken
	// Documents marks a Test that is part of the documentation, as a Go example is.
	Documents
	// Fresh marks a field of a test class that is made anew for each test.
	Fresh
	// Postfix marks a Wrap that binds as tightly as a call does, such as x?.
	Postfix
	// Extends marks a Func that is a method of types which are declared elsewhere.
	Extends
	// ReadsOnly marks a Func that changes neither its receiver nor its arguments.
	ReadsOnly
	// MayDeclare marks a Call among tests, of a helper that may declare more.
	MayDeclare
	// Whole marks an Import of a module that gives its default export, if it has one.
	Whole
	// Subordinate marks a Func that is followed, with any Tests in it, only where it is called.
	Subordinate
	// Varies marks an Assign outside any test whose value some test changes.
	Varies
	// Opaque marks an expression that no short case may hold.
	Opaque
	// Lends marks a Wrap that takes an address, through which its Kid may be changed.
	Lends
	// Elided marks a List or a Record that leaves its Type out. That type's Texts spell it.
	Elided
	// Hidden marks a definition that is never shown as set-up.
	Hidden
)
