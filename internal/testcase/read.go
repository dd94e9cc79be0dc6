package testcase

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"exemplar/internal/lang"
)

// Reader reads the cases of one function. It is safe for concurrent use.
type Reader struct {
	lang     *lang.Language
	function lang.Function
	json     *lang.JSONWriter
	buffers  *sync.Pool
}

// buffers hold what is needed only while one case is read.
type buffers struct {
	input, output [512]lang.Token
	key           [2 << 10]byte
}

// NewReader returns the Reader for a function, which is the zero value where it is not known.
func NewReader(language *lang.Language, function lang.Function) *Reader {
	return &Reader{
		lang: language, function: function, json: language.NewJSONWriter(function),
		buffers: &sync.Pool{New: func() any { return new(buffers) }},
	}
}

// Read reads one example. Its errors are *Error.
func (r *Reader) Read(e Example) (Case, error) {
	if err := check(&e); err != nil {
		return Case{}, err
	}
	c := Case{Title: strings.Join(strings.Fields(e.Title), " "), Origin: e.Origin, Failed: e.Failed, Gave: e.Gave}
	if err := r.writeJSON(&e); err != nil {
		return Case{}, err
	}
	e.Args, e.Expected = nil, nil // they are in Input and Output now
	if e.Size() > MaxBytes {
		c = Unread(e)
		c.Key, c.Oversize = c.Text, true
		return c, nil
	}

	for _, definition := range e.Setup {
		if definition = r.clean(definition); definition != "" {
			c.Setup = append(c.Setup, definition)
		}
	}
	var err error
	// sides hold the tokens that were read on the way, which are not read again.
	var sides [2]lang.Code
	room := r.buffers.Get().(*buffers)
	defer r.buffers.Put(room)
	switch {
	case e.Whole && e.Text != "":
		c.Text, c.Whole = r.clean(e.Text), true
		sides[0] = r.lang.Lex(c.Text)
	case e.Input != "":
		sides, err = r.join(&c, &e, room)
	default:
		code := r.readText(&c, r.clean(e.Text), room)
		sides = [2]lang.Code{code, code}
	}
	if err == nil && c.Text == "" {
		err = &Error{Reason: "is empty"}
	}
	if err != nil {
		return Case{}, err
	}
	r.takeApart(&c, sides, room.key[:0])
	return c, nil
}

// Unread returns a case that has only enough of an example to list it. It must not be shown in a prompt.
func Unread(e Example) Case {
	if e.Text == "" {
		e.Text = e.Input + string(e.Args) + " == " + e.Output + string(e.Expected) + e.Raises
	}
	return Case{Text: e.Text, Origin: e.Origin, Failed: e.Failed, Gave: e.Gave}
}

// check refuses an example that is not in exactly one form. It empties the fields that are blank.
func check(e *Example) error {
	names := [...]string{"text", "input", "output", "raises", "raises", "title"}
	for i, text := range [...]*string{&e.Text, &e.Input, &e.Output, &e.Raises, &e.Message, &e.Title} {
		if !utf8.ValidString(*text) {
			return &Error{names[i], "is not valid UTF-8"}
		}
		if strings.TrimSpace(*text) == "" {
			*text = ""
		}
	}
	if slices.ContainsFunc(e.Setup, func(definition string) bool { return !utf8.ValidString(definition) }) {
		return &Error{"setup", "is not valid UTF-8"}
	}
	inputs := count(e.Input != "", e.Args != nil)
	results := count(e.Output != "", e.Expected != nil, e.Raises != "")
	switch {
	case e.Text != "" && inputs+results > 0, inputs > 1:
		return &Error{Reason: "mixes forms; give text, or input and output, or args and expected"}
	case results > 1:
		return &Error{Reason: "has two results; give one of output, expected and raises"}
	case inputs > results:
		return &Error{Reason: "has no result; add output, expected or raises"}
	case inputs < results:
		return &Error{Reason: "has no input; add input or args"}
	}
	return nil
}

func count(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}

func (r *Reader) clean(text string) string {
	return r.lang.Dedent(strings.ReplaceAll(text, "\r\n", "\n"))
}

// writeJSON turns an example's Args and Expected into its Input and Output.
func (r *Reader) writeJSON(e *Example) (err error) {
	if e.Args != nil {
		if r.function.Name == "" {
			return &Error{"args", "needs a signature, which names the function to call"}
		}
		if e.Input, err = r.json.Call(e.Args); err != nil {
			return &Error{"args", err.Error()}
		}
	}
	if e.Expected != nil {
		if e.Output, err = r.json.Result(e.Expected); err != nil {
			return &Error{"expected", err.Error()}
		}
	}
	return nil
}

// join makes a case of an example in two parts. Statements before the input's last stay in front of it.
func (r *Reader) join(c *Case, e *Example, room *buffers) (sides [2]lang.Code, err error) {
	source := strings.TrimPrefix(r.clean(e.Input), ">>>")
	statements := r.lang.LexInto(room.input[:], source).Statements()
	if len(statements) == 0 {
		return sides, &Error{"input", "is empty"}
	}
	last := statements[len(statements)-1]
	before := strings.TrimLeft(source[:last.At(0).At], " ")
	input, _ := last.Asserted()
	output := r.lang.LexInto(room.output[:], r.clean(e.Output))
	switch {
	case input.Len() == 0:
		return sides, &Error{"input", "is empty"}
	case output.Len() == 0 && e.Raises == "":
		return sides, &Error{"output", "is only a comment; put text in quotes"}
	}
	raises, message, _ := strings.Cut(r.clean(e.Raises), lang.Matching)
	claim := lang.Claim{Input: input.Operand(), Output: output.Operand(), Raises: raises, Message: cmp.Or(r.clean(e.Message), message)}
	c.Text = r.lang.Join(claim)
	if len(statements) > 1 {
		c.Text, c.Whole = before+c.Text, true
	} else {
		c.setSides(claim)
	}
	return [2]lang.Code{input, output}, nil
}

func (c *Case) setSides(claim lang.Claim) {
	c.Input, c.Output, c.Raises, c.Message = claim.Input, claim.Output, claim.Raises, claim.Message
}

// readText makes a case of source text, and finds its sides where it can. Only a
// doctest and an assert statement are rewritten. It returns the tokens.
func (r *Reader) readText(c *Case, text string, room *buffers) lang.Code {
	if strings.HasPrefix(text, ">>>") {
		doctests := lang.ReadDoctests(text)
		if first := doctests[0]; first.End < len(text) || first.Want != "" {
			r.readDoctest(c, text, first)
			return r.lang.Lex(c.Text)
		}
		text = strings.TrimSpace(doctests[0].Source)
	}
	code := r.lang.LexInto(room.input[:], text)
	condition, asserted := code.Asserted()
	if asserted {
		text, code = condition.String(), condition
	}
	c.Text = text
	if !asserted && len(code.Statements()) > 1 {
		c.Whole = true
		return code
	}
	claim := code.Claim(r.function.Name)
	if claim.Condition != "" {
		if assertion, ok := code.Assertion(r.function.Name); ok {
			claim = assertion
		}
	}
	c.setSides(claim)
	return code
}

func (r *Reader) readDoctest(c *Case, text string, first lang.Doctest) {
	claim, ok := r.lang.ReadDoctest(first, r.function)
	if !ok || first.End < len(text) {
		c.Text, c.Whole = text, true
		return
	}
	c.Text = r.lang.Write(claim)
	c.setSides(r.lang.Lex(c.Text).Claim(r.function.Name))
}
