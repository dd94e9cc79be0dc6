package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"exemplar/internal/lang"
)

// target is the function whose cases are wanted.
type target struct {
	lang.Function
	lang *lang.Language
	// python reads cells such as ('a', None), which people write whatever their language.
	python *lang.Language
	// types holds the type of each parameter.
	types       []lang.Type
	result, any lang.Type
}

func newTarget(language *lang.Language, function lang.Function) *target {
	if unknown := lang.Unknown(function.Name); len(function.Parameters) == 0 || slices.Equal(function.Parameters, unknown.Parameters) {
		function.Parameters = unknown.Parameters
		if language.HasKeywordArguments() {
			function.Parameters = append(function.Parameters, lang.Parameter{Variadic: true, KeywordOnly: true})
		}
	}
	t := &target{Function: function, lang: language, python: lang.Find(lang.Python)}
	t.result, t.any = language.ResultType(function), language.ParameterType(lang.Parameter{})
	for _, p := range function.Parameters {
		t.types = append(t.types, language.ParameterType(p))
	}
	return t
}

var separators = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "", "`", "", "*", "", "\n", "")

// normal spells a name without regard to case, spaces and Markdown's emphasis.
func normal(name string) string { return separators.Replace(strings.ToLower(name)) }

// parameter returns the index of the parameter with a name, or -1.
func (t *target) parameter(name string) int {
	loose := normal(name)
	if loose == "" && name != "_" {
		return -1
	}
	index := slices.IndexFunc(t.Parameters, func(p lang.Parameter) bool { return p.Name == name })
	if index < 0 {
		index = slices.IndexFunc(t.Parameters, func(p lang.Parameter) bool { return normal(p.Name) == loose })
	}
	return index
}

// parameterAt returns the index of the parameter that takes the argument at a position, or -1.
func (t *target) parameterAt(position int) int {
	for i, p := range t.Parameters {
		if !p.KeywordOnly && (i == position || p.Variadic && i < position) {
			return i
		}
	}
	return -1
}

// otherKeywords returns the index of **kwargs, or -1.
func (t *target) otherKeywords() int {
	return slices.IndexFunc(t.Parameters, func(p lang.Parameter) bool { return p.Variadic && p.KeywordOnly })
}

func isRequired(p lang.Parameter) bool { return !p.Optional && !p.Variadic }

// isCalledIn reports whether source calls the function. All source does where it has no name.
func (t *target) isCalledIn(source string) bool {
	return t.Name == "" || strings.Contains(source, t.Name) && len(t.lang.Lex(source).Calls(t.Name, 1)) > 0
}

// isNamedBy reports whether a cell holds the function's name, in any style and with any path.
func (t *target) isNamedBy(text string) bool {
	text = strings.TrimSuffix(strings.TrimSpace(text), "()")
	return t.Name != "" && normal(lang.LastName(text)) == normal(t.Name)
}

// argument is one value of a call. It is positional if it has no name.
type argument struct {
	value
	name string
	// keyword asks for name=value even where the position would do.
	keyword bool
}

// missingArgument is the error of a call that leaves out an argument, counted from 1.
type missingArgument int

func (m missingArgument) Error() string { return fmt.Sprintf("has no value for argument %d", int(m)) }

var (
	errNoName           = errors.New("arguments need the function's name; give its signature, or write whole calls")
	errTooManyArguments = errors.New("there are more arguments than the signature takes; correct it, or the case")
)

// call writes a call, if the arguments fit the parameters. With anyTypes they
// may break the parameters' types.
func (t *target) call(arguments []argument, anyTypes bool) (string, error) {
	if t.Name == "" {
		return "", errNoName
	}
	given := make([][]string, len(t.Parameters))
	asKeyword := make([]bool, len(t.Parameters))
	position := 0
	for _, a := range arguments {
		index, err := t.bind(a, position)
		if err != nil {
			return "", err
		}
		if a.name == "" {
			position++
		}
		p, typ := t.Parameters[index], t.types[index]
		if anyTypes {
			typ = t.any
		}
		source, err := t.write(a.value, typ, p.Type)
		if err != nil {
			return "", fmt.Errorf("%s: %w", t.describe(index), err)
		}
		if given[index] != nil && !p.Variadic {
			return "", fmt.Errorf("%s is given twice; keep one", p.Name)
		}
		if p.Variadic && p.KeywordOnly {
			source = a.name + "=" + source
		}
		given[index], asKeyword[index] = append(given[index], source), a.keyword
	}
	return t.join(given, asKeyword)
}

func (t *target) describe(index int) string {
	if t.Parameters[index].Name == "" {
		return "an argument"
	}
	return t.Parameters[index].Name
}

// bind returns the index of the parameter that takes an argument.
func (t *target) bind(a argument, position int) (int, error) {
	if a.name == "" {
		index := t.parameterAt(position)
		if index < 0 {
			return 0, errTooManyArguments
		}
		return index, nil
	}
	index := t.parameter(a.name)
	if index < 0 && a.keyword && identifier.MatchString(a.name) {
		index = t.otherKeywords()
	}
	if index < 0 {
		return 0, fmt.Errorf("%s has no parameter %.40q", t.Name, a.name)
	}
	return index, nil
}

// join puts arguments in order. After one that is left out, the rest go by name.
func (t *target) join(given [][]string, asKeyword []bool) (string, error) {
	var sources []string
	gap := -1
	for i, p := range t.Parameters {
		if given[i] == nil && isRequired(p) {
			return "", missingArgument(i + 1)
		}
		canBeNamed := t.lang.HasKeywordArguments() && !p.PositionalOnly && !p.Variadic
		switch {
		case given[i] == nil:
			gap = i
		case canBeNamed && (gap >= 0 || p.KeywordOnly || asKeyword[i]):
			sources, gap = append(sources, p.Name+"="+given[i][0]), i
		case gap >= 0 && !p.KeywordOnly:
			return "", missingArgument(gap + 1)
		default:
			sources = append(sources, given[i]...)
		}
	}
	return t.Name + "(" + strings.Join(sources, ", ") + ")", nil
}
