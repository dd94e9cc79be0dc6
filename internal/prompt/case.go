package prompt

// Example is a test case as the caller gives it, in one of three forms: Text,
// Input with Output, or Args with Expected. Raises may stand in for Output or
// Expected.
type Example struct {
	Text, Input, Output string
	// Args and Expected are raw JSON, and nil when absent.
	Args, Expected []byte
	// Raises names the exception that the call must end in.
	Raises string
}

// Case is an example that is ready for a prompt.
type Case struct {
	// Text is the case as shown, before escaping.
	Text string
	// Input with Output or Raises is the source text of its two sides. All are
	// empty where Text is not a plain equation.
	Input, Output, Raises string
	// Cases with equal Keys are duplicates. Cases with different Keys and the
	// same InputKey are in conflict, unless it is empty.
	InputKey, Key string
}

// Case reads one example. Its errors are *Error.
func (b *Builder) Case(e Example) (Case, error) {
	if err := checkUTF8(field{"text", e.Text}, field{"input", e.Input}, field{"output", e.Output}, field{"raises", e.Raises}); err != nil {
		return Case{}, err
	}
	e.Text, e.Input, e.Output, e.Raises = clean(e.Text), clean(e.Input), clean(e.Output), clean(e.Raises)
	inputs := count(e.Input != "", e.Args != nil)
	results := count(e.Output != "", e.Expected != nil, e.Raises != "")

	var c Case
	var err error
	switch {
	case e.Text != "" && inputs+results > 0, inputs > 1:
		err = fail("", "mixes forms; give text, or input and output, or args and expected")
	case results > 1:
		err = fail("", "has two results; give one of output, expected and raises")
	case inputs > results:
		err = fail("", "has no result; add output, expected or raises")
	case inputs < results:
		err = fail("", "has no input; add input or args")
	case inputs == 0:
		c = b.lang.readText(e.Text)
	default:
		c, err = b.join(e)
	}
	if err != nil {
		return Case{}, err
	}
	if c.Text == "" {
		return Case{}, fail("", "is empty")
	}
	b.lang.setKeys(&c)
	return c, nil
}

// join makes a case of an example in two parts.
func (b *Builder) join(e Example) (c Case, err error) {
	c = Case{Output: e.Output, Raises: e.Raises}
	if e.Args != nil {
		if c.Input, err = b.call(e.Args); err != nil {
			return Case{}, err
		}
	} else if c.Input, _ = cutPrefixes(e.Input); c.Input == "" {
		return Case{}, fail("input", "is empty")
	}
	if e.Expected != nil {
		if c.Output, err = b.result(e.Expected); err != nil {
			return Case{}, err
		}
	}
	return b.lang.equation(c), nil
}

// equation writes the Text of a case whose sides are known.
func (l *language) equation(c Case) Case {
	if c.Raises != "" {
		c.Text = c.Input + " " + l.raises + " " + c.Raises
	} else {
		c.Text = c.Input + " == " + c.Output
	}
	return c
}

func count(conditions ...bool) (n int) {
	for _, c := range conditions {
		if c {
			n++
		}
	}
	return n
}
