package java

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// table returns the rows of all a test's sources as one table, or nil if it has none.
func (l *lowerer) table(n *syntax.Node, test *ir.Node, siblings []*syntax.Node) *ir.Node {
	rows := ir.At(nil, ir.List)
	loop := ir.At(nil, ir.Loop, single(ir.At(nil, ir.List, slices.Clone(test.Def.Params)...).With(ir.Loose)), rows)
	for _, source := range annotations(n) {
		more := l.rows(source, test, siblings)
		if len(more) > 0 {
			rows.Kids, loop.Start, loop.End = append(rows.Kids, more...), cmp.Or(loop.Start, source.Start), source.End()
		}
	}
	converted := slices.ContainsFunc(n.Field("parameters").All(), func(param *syntax.Node) bool {
		return annotation(param, "ConvertWith AggregateWith JavaTimeConversionPattern") != nil || param.Field("type").Source() == "ArgumentsAccessor"
	})
	if converted {
		// The parameters do not get the rows as they are written.
		loop.Kids[1] = ir.At(nil, ir.Other, rows)
	}
	if len(rows.Kids) == 0 || len(test.Def.Params) == 0 {
		return nil
	}
	return loop
}

// single returns the one variable of a pattern that has no other, since a row that
// is a list is then its value.
func single(pattern *ir.Node) *ir.Node {
	if len(pattern.Kids) == 1 {
		return pattern.Kids[0]
	}
	return pattern
}

// rows returns the rows that an annotation gives. A Spread stands for several.
func (l *lowerer) rows(source *syntax.Node, test *ir.Node, siblings []*syntax.Node) []*ir.Node {
	name := nameOf(source)
	null := ir.At(source, ir.Scalar).Written("null")
	switch {
	case name == "ValueSource":
		return l.expressions(elements(source, source.Field("arguments").Child(0).Field("key").Source()))
	case name == "NullSource":
		return one(null)
	case name == "EmptySource":
		return one(empty(source, test))
	case name == "NullAndEmptySource":
		return []*ir.Node{null, empty(source, test)}
	case name == "MethodSource" || name == "FieldSource":
		return provided(source, elements(source, "value"), test.Name)
	case name == "Parameters" && element(source, "method") != nil:
		return provided(source, elements(source, "method"), "")
	case name == "Test" && element(source, "dataProvider") != nil:
		return provided(source, nil, dataProvider(element(source, "dataProvider"), siblings))
	case name == "CsvSource" || name == "Parameters":
		if rows := csvRows(source); rows != nil {
			return rows
		}
	case name == "EnumSource" && element(source, "mode") == nil && element(source, "names") != nil && len(test.Def.Params) > 0:
		return l.expressions(elements(source, "names"))
	case !strings.HasSuffix(name, "Source"):
		return nil
	}
	return one(ir.At(source, ir.Spread, ir.At(source, ir.Other)))
}

// empty returns the row of @EmptySource, which can be written only for a string.
func empty(source *syntax.Node, test *ir.Node) *ir.Node {
	if len(test.Def.Params) > 0 && test.Def.Params[0].Type.LastName() == "String" {
		return ir.At(source, ir.String).With(ir.Plain).Written(`""`)
	}
	return ir.At(source, ir.Spread, ir.At(source, ir.Other))
}

// provided returns the rows of the methods or fields that an annotation names.
func provided(source *syntax.Node, written []*syntax.Node, byDefault string) []*ir.Node {
	names := []string{byDefault}
	if len(written) > 0 {
		names = nil
	}
	for _, name := range written {
		names = append(names, strings.TrimSuffix(strings.Trim(name.Text, `"`), "()"))
	}
	var rows []*ir.Node
	for _, name := range names {
		provider := ir.At(source, ir.Name).Called(name)
		if class, member, qualified := strings.Cut(name, "#"); qualified {
			provider = ir.At(source, ir.Member, importOf(source, strings.ReplaceAll(class, "$", "."))).Called(member)
		}
		if nameOf(source) != "FieldSource" {
			provider = ir.At(source, ir.Call, provider)
		}
		rows = append(rows, ir.At(source, ir.Spread, provider))
	}
	return rows
}

// dataProvider returns the method that TestNG knows by a name.
func dataProvider(name *syntax.Node, methods []*syntax.Node) string {
	for _, method := range methods {
		if element(annotation(method, "DataProvider"), "name").Source() == name.Text {
			return method.Field("name").Source()
		}
	}
	return strings.Trim(name.Text, `"`)
}

// provide rewrites a method that returns a table so that its rows are plain to see.
func provide(method *ir.Node, result string) {
	last := len(method.Body) - 1
	if last < 0 || !method.Body[last].Is(ir.Return) || len(method.Body[last].Kids) == 0 ||
		!strings.Contains(result, "Arguments") && !strings.Contains(result, "Object[]") && !strings.Contains(result, "Stream") {
		return
	}
	if !method.Has(ir.Static) && !strings.Contains(result, "Arguments") && !strings.Contains(result, "Object[]") {
		return
	}
	rows := asRows(method.Body[last].Kids[0])
	if rows.Is(ir.Name) {
		rows = added(method, rows)
	}
	for _, row := range rows.Kids {
		if rows.Is(ir.List) && strings.Contains(result, "Object[]") && result != "Object[]" {
			asRow(row)
		}
	}
	method.Body[last].Kids[0] = rows
}

// asRow makes an array of objects a row, whose elements go to the parameters.
func asRow(array *ir.Node) *ir.Node {
	if array.Is(ir.List) && array.Name == "Object[]" {
		array.Kind, array.Name = ir.Row, ""
	}
	return array
}

// asRows takes off the calls that only turn a table into a stream.
func asRows(n *ir.Node) *ir.Node {
	switch path, name := n.Path(), n.LastName(); {
	case n.Is(ir.Wrap) && n.Kid(0).Is(ir.List) && n.Type == nil:
		return n.Kid(0)
	case !n.Is(ir.Call):
	case path == "Arrays.stream" && len(n.Kids) == 2:
		return asRows(n.Kids[1])
	case path == "Stream.concat" && len(n.Kids) == 3:
		both := &ir.Node{Kind: ir.List, Start: n.Start, End: n.End}
		for _, part := range n.Kids[1:] {
			both.Kids = append(both.Kids, &ir.Node{Kind: ir.Spread, Start: part.Start, End: part.End, Kids: one(asRows(part))})
		}
		return both
	case n.Kid(0).Is(ir.Member) && len(n.Kids) == 1 && among(" stream iterator build ", name),
		n.Kid(0).Is(ir.Member) && name == "map" && n.Kid(1).Is(ir.Func) && among(" Arguments.of Arguments.arguments ", n.Kid(1).Kid(0).Path()):
		if inner := asRows(n.Kid(0).Kid(0)); inner.Is(ir.List) || inner.Is(ir.Name) {
			return inner
		}
	}
	return n
}

// added returns the rows that a method adds to a new list, one statement each. If it
// does anything else with the list, it returns the list's name.
func added(method, list *ir.Node) *ir.Node {
	body, rows := slices.Clone(method.Body), ir.At(nil, ir.List)
	isNew := false
	for i, n := range body[:len(body)-1] {
		switch {
		case n.Has(ir.Declares) && n.Kid(0).Name == list.Name && n.Kid(1).Is(ir.Call) && len(n.Kid(1).Kids) == 1:
			isNew, body[i] = n.Kid(1).Has(ir.Constructs) || n.Kid(1).Path() == "Stream.builder", ir.At(nil, ir.Block)
		case n.Is(ir.Call) && n.Path() == list.Name+".add" && len(n.Kids) == 2:
			// Each row keeps the values that its variables have when it is added.
			row := &ir.Node{Kind: ir.Name, Name: "row " + strconv.Itoa(i), Start: n.Start, End: n.End}
			body[i], rows.Kids = ir.At(nil, ir.Assign, row, asRow(n.Kids[1])).With(ir.Declares), append(rows.Kids, row)
		default:
			for inner := range n.Walk() {
				if inner.Is(ir.Name) && inner.Name == list.Name {
					return list
				}
			}
		}
	}
	if !isNew {
		return list
	}
	copy(method.Body, body)
	return rows
}
