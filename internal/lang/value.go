package lang

// grammar holds the rules by which a language's expressions are read.
type grammar struct {
	// operatorWords are the operators that are spelled as words.
	operatorWords []string
	// equalities claim that two values are the same.
	equalities []string
	// loose lists the operators, besides those of every language, that bind no tighter than ==.
	loose []string
	// transparent prefixes do not change what a value is, such as & or new.
	transparent []string
	// binders maps a token that starts a list of variables to the one that ends it.
	binders map[string]string
	// constructors maps a callee, or a method with its dot, to the value that it makes.
	constructors   map[string]constructor
	numberSuffixes []string
	// looseNull is a second word for nothing, which may or may not equal the first.
	looseNull string
	// keywordArguments allows f(a=1), and bareKeys makes {a: 1} mean {"a": 1}.
	keywordArguments, bareKeys bool
	// casts allows (byte) 3.
	casts bool
	// boolsAreNumbers makes True equal 1, and oneNumberType makes 1 and 1.0 one value.
	boolsAreNumbers, oneNumberType bool
	// wrapsHex is set where a large hexadecimal literal is negative.
	wrapsHex bool
	// braces is what {1, 2} is.
	braces Kind
	// prefersSingleQuotes writes strings as Python's repr does.
	prefersSingleQuotes bool
}

// Kind is the type of a value, as far as its source shows.
type Kind uint8

// The kinds of value.
const (
	// Expression is anything that has to be computed. Its Items are its operands.
	Expression Kind = iota
	// Name is a variable or a constant, with any path before it.
	Name
	// Call has the callee's last name as its Text and the arguments as its Items.
	Call
	Null
	Bool
	Int
	Float
	Char
	String
	Bytes
	Regexp
	List
	Tuple
	Set
	// Map is a dictionary, an object or a struct. Its Items are keys and values in turn.
	Map
)

// Value is an expression as a tree.
type Value struct {
	Kind Kind
	// Literal is set for a value that is written out in full, so that two which
	// differ in their Key are certainly unequal.
	Literal bool
	// Source is the value as written, without its Keyword.
	Source string
	// Text is the content of a string or a character, the digits of a number,
	// the path of a Name and the last name of a Call's callee.
	Text string
	// Keyword is the name that an argument is passed by.
	Keyword string
	// Wrapper names what the value is held in, such as Some or approx.
	Wrapper string
	// Number is that of a Bool, an Int, a Float or a Char.
	Number float64
	Items  []Value
	// Receiver is what stands before the dot of a Call, and nil for a plain one.
	Receiver *Value
}

// IsNumber reports whether the value is an Int or a Float.
func (v *Value) IsNumber() bool { return v.Kind == Int || v.Kind == Float }

// IsText reports whether the value is a Char, a String or Bytes.
func (v *Value) IsText() bool { return v.Kind >= Char && v.Kind <= Bytes }

// IsCollection reports whether the value is a List, a Tuple, a Set or a Map.
func (v *Value) IsCollection() bool { return v.Kind >= List }

// Callee returns what a Call calls, as written: "Arrays.asList" for Arrays.asList(1).
func (v *Value) Callee() string {
	if v.Receiver == nil || v.Receiver.Kind != Name {
		return v.Text
	}
	return v.Receiver.Text + "." + v.Text
}
