package prompt

import (
	"strings"

	"exemplar/internal/lang"
	"exemplar/internal/testcase"
)

// A table is a heading that names the function, and then a line for each result:
//
//	parse: arguments; others -> result
//	'1h'; '60m' -> 3600
//	'5 weeks' -> raises ValueError
//	'2m' -> 120  # gave 2
//
// A row with a remark has a line to itself. Neither mark can stand outside the brackets
// and quotes of a row's values: a case that has one there is shown as a call.
const (
	rowArrow     = " -> "
	rowSeparator = "; "
)

// row is a case as a table shows it.
type row struct {
	callee, arguments, result string
	// remark is empty, or the comment that ends the row's line.
	remark string
	owner  int
}

// row reports whether a case is one that a table can show without doubt.
func (b *Builder) row(c *testcase.Case, table bool) (row, bool) {
	if !table || !c.Direct || len(c.Setup) > 0 {
		return row{}, false
	}
	call := &c.Calls[0]
	input := b.lang.Lex(c.Input)
	open := input.Index("(")
	arguments, after, _ := input.Group(open)
	r := row{callee: input.Slice(0, open).String(), arguments: arguments.String(), result: c.Output, remark: b.lineEnd(c)}
	if c.Raises != "" {
		r.result = strings.TrimSpace(b.lang.Join(lang.Claim{Raises: c.Raises, Message: c.Message}))
	}
	named := call.Receiver == nil || call.Receiver.Kind == lang.Name
	return r, named && after.Len() == 0 && !strings.Contains(r.callee, "\n") && isCell(arguments) && isCell(b.lang.Lex(r.result))
}

func isCell(code lang.Code) bool {
	return code.Len() > 0 && code.Balanced() && code.Index(";", "->") < 0 && !strings.Contains(code.String(), "\n")
}

func heading(callee string, grouped bool) string {
	if grouped {
		return callee + ": arguments" + rowSeparator + "others" + rowArrow + "result"
	}
	return callee + ": arguments" + rowArrow + "result"
}

func (r row) pieces(pieces []Piece) []Piece {
	pieces = append(pieces, Piece{Text: heading(r.callee, false), Key: "\x00" + r.callee})
	if r.remark != "" {
		return append(pieces, Piece{Text: r.arguments + rowArrow + r.result + r.remark})
	}
	// The first row with a result saves its separator, which pays for a part of the arrow.
	return append(pieces,
		Piece{Text: strings.TrimPrefix(rowArrow, " ->") + r.result, Key: "\x00" + r.callee + "\x00" + r.result},
		Piece{Text: r.arguments + strings.TrimSpace(rowSeparator), Inline: true})
}

// table holds the rows of one callee, grouped by their results in the order first seen.
type table struct {
	callee string
	groups [][]row
}

func tablesOf(rows []row) []*table {
	var tables []*table
	byCallee := map[string]*table{}
	groupOf := map[[2]string]int{}
	for _, r := range rows {
		t := byCallee[r.callee]
		if t == nil {
			t = &table{callee: r.callee}
			tables, byCallee[r.callee] = append(tables, t), t
		}
		group, seen := groupOf[[2]string{r.callee, r.result}]
		if !seen || r.remark != "" {
			group, t.groups = len(t.groups), append(t.groups, nil)
		}
		if r.remark == "" {
			groupOf[[2]string{r.callee, r.result}] = group
		}
		t.groups[group] = append(t.groups[group], r)
	}
	return tables
}

func (t *table) lines() []string {
	lines := []string{heading(t.callee, len(t.owners()) > len(t.groups))}
	for _, group := range t.groups {
		calls := make([]string, len(group))
		for i, r := range group {
			calls[i] = r.arguments
		}
		lines = append(lines, strings.Join(calls, rowSeparator)+rowArrow+group[0].result+group[0].remark)
	}
	return lines
}

func (t *table) owners() (owners []int) {
	for _, group := range t.groups {
		for _, r := range group {
			owners = append(owners, r.owner)
		}
	}
	return owners
}
