package script

import (
	"slices"
	"strings"

	"exemplar/internal/suite/ir"
	"exemplar/internal/suite/syntax"
)

// each makes the parameters of a test or a group the variables of a table.
func (l *lowerer) each(node *ir.Node, setting link) {
	pattern := ir.At(nil, ir.List).With(ir.Loose)
	for _, param := range node.Def.Params {
		pattern.Kids = append(pattern.Kids, asPattern(param))
	}
	written := setting.arguments[0]
	var rows *ir.Node
	if written.Is("template_string") {
		rows = l.templateTable(written)
	} else {
		rows = l.table(written)
	}
	if setting.name == "for" && len(pattern.Kids) > 0 {
		pattern = pattern.Kids[0]
	}
	node.Def.Params = nil
	node.Def.Tables = append(node.Def.Tables, ir.At(written, ir.Loop, pattern, rows))
}

// templateTable lowers a table that is drawn in a template, with a heading for each column.
func (l *lowerer) templateTable(n *syntax.Node) *ir.Node {
	heading, _, _ := strings.Cut(strings.Trim(n.Text, "`"), "${")
	columns := strings.Split(strings.Join(strings.Fields(heading), ""), "|")
	cells := slices.DeleteFunc(slices.Clone(n.Children), func(part *syntax.Node) bool { return !part.Is("template_substitution") })
	if len(cells)%len(columns) != 0 {
		return l.text(n)
	}
	table := ir.At(n, ir.List)
	for cells := range slices.Chunk(cells, len(columns)) {
		row := &ir.Node{Kind: ir.Record, Start: cells[0].Start, End: cells[len(cells)-1].End(), Texts: []string{"{ "}}
		for i, cell := range cells {
			row.Kids = append(row.Kids, ir.At(cell, ir.Pair, l.operand(cell.Child(0))).Called(columns[i]).Written(columns[i]+": ", ""))
			row.Texts = append(row.Texts, ", ")
		}
		row.Texts[len(cells)] = " }"
		table.Kids = append(table.Kids, row)
	}
	return table
}
