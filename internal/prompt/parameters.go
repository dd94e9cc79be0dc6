package prompt

import "strings"

// Function is what a signature declares. Types are source text, and empty
// where the signature gives none.
type Function struct {
	Name       string
	Parameters []Parameter
	Result     string
}

// Parameter is one argument of a function. A method's receiver is not one.
type Parameter struct {
	Name, Type string
	// Variadic takes any number of arguments of Type.
	Variadic bool
	// Optional may be left out of a call.
	Optional bool
}

// readFunction reads a declaration, given the text on either side of its name.
func (l *language) readFunction(before, name, after string) Function {
	if after = strings.TrimSpace(after); strings.HasPrefix(after, "[") {
		_, after, _ = l.cutGroup(after) // type parameters
	}
	list, after, _ := l.cutGroup(after[max(strings.IndexByte(after, '('), 0):])
	after = strings.TrimSpace(after)
	switch l.name {
	case Go:
		return Function{name, l.goParameters(list), after}
	case Java:
		return Function{name, l.javaParameters(list), lastType(before)}
	}
	after, _, _ = strings.Cut(after, l.lineComment)
	after, _, _ = strings.Cut(after, "where ")
	after = strings.TrimSuffix(strings.TrimPrefix(after, "->"), "=>")
	return Function{name, l.colonParameters(list), strings.Trim(after, ": \t\n")}
}

// colonParameters reads a list of "name: type = default".
func (l *language) colonParameters(list string) (params []Parameter) {
	for _, item := range l.splitList(list, true) {
		item, _, hasDefault := strings.Cut(item, "=")
		written, typ, _ := strings.Cut(item, ":")
		name := strings.Trim(strings.TrimPrefix(written, "mut "), "*./? \t")
		receiver := name == "cls" || name == "self" || strings.HasPrefix(name, "&")
		if name != "" && !receiver {
			params = append(params, Parameter{
				Name: name, Type: strings.TrimSpace(typ),
				Variadic: written[0] == '*' || written[0] == '.', Optional: hasDefault || strings.HasSuffix(written, "?"),
			})
		}
	}
	return params
}

// goParameters reads a list such as "a, b int, c ...string", or one of bare types.
func (l *language) goParameters(list string) []Parameter {
	items := l.splitList(list, false)
	params := make([]Parameter, len(items))
	shared := ""
	for i := len(items) - 1; i >= 0; i-- {
		name, typ, typed := strings.Cut(items[i], " ")
		if typed {
			shared = strings.TrimSpace(typ)
		}
		if shared == "" {
			name, typ = "", items[i]
		} else {
			typ = shared
		}
		typ, variadic := strings.CutPrefix(typ, "...")
		params[i] = Parameter{Name: name, Type: typ, Variadic: variadic}
	}
	return params
}

func (l *language) javaParameters(list string) (params []Parameter) {
	for _, item := range l.splitList(list, true) {
		variadic := strings.Contains(item, "...")
		item = strings.Replace(item, "...", " ", 1)
		name := strings.LastIndexAny(item, " \t\n") + 1
		params = append(params, Parameter{Name: item[name:], Type: lastType(item[:name]), Variadic: variadic})
	}
	return params
}

// lastType drops the modifiers and annotations in front of a Java type.
func lastType(src string) string {
	src = strings.TrimSpace(src)
	angles := 0
	for i := len(src) - 1; i >= 0; i-- {
		switch c := src[i]; {
		case c == '>':
			angles++
		case c == '<':
			angles--
		case angles == 0 && c <= ' ':
			return src[i+1:]
		}
	}
	return src
}
