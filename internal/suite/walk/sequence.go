package walk

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/suite/ir"
)

// elements is members, where their order is certain too.
func (r *run) elements(t *term) (elements []*term, tables []*ir.Node, known bool) {
	elements, tables, known = r.members(t)
	return elements, tables, known && !slices.ContainsFunc(tables, func(table *ir.Node) bool { return table.Has(ir.Unordered) })
}

// members returns what a loop over a term would see, and the literals that it is
// written in. It reports whether that is certain.
func (r *run) members(t *term) (elements []*term, tables []*ir.Node, known bool) {
	literal := r.intact(t)
	if literal == nil || !r.step() {
		return nil, nil, false
	}
	r.depth++
	defer func() { r.depth-- }()
	switch literal.node.Kind {
	case ir.List, ir.Row:
		tables = []*ir.Node{literal.node}
		for _, kid := range literal.kids {
			more := []*term{kid}
			if isSpread(kid) {
				if more, known = r.spread(kid); !known {
					return nil, nil, false
				}
			}
			elements = append(elements, more...)
		}
		if literal.node.Has(ir.Unordered) && repeatsAKey(elements) {
			return nil, nil, false
		}
	case ir.Operator:
		for _, kid := range literal.kids {
			more, moreTables, known := r.members(kid)
			if !known {
				return nil, nil, false
			}
			elements, tables = append(elements, more...), append(tables, moreTables...)
		}
	case ir.Sequence:
		return r.sequence(literal)
	default:
		return nil, nil, false
	}
	r.steps += len(elements)
	return elements, tables, !r.exhausted()
}

// keysOrCharacters is elements for a dictionary or a short string, as Python loops over them.
func (r *run) keysOrCharacters(t *term) (elements []*term, known bool) {
	literal := r.intact(t)
	switch {
	case literal == nil:
	case literal.node.Is(ir.Record):
		elements, known = entries(literal, ir.Keys)
	case literal.node.Has(ir.Plain) && len(literal.node.Name) <= maxRange:
		for _, character := range literal.node.Name {
			elements = append(elements, madeString(string(character)))
		}
		known = true
	}
	return elements, known
}

func (r *run) sequence(t *term) (rows []*term, tables []*ir.Node, known bool) {
	name := t.node.Name
	if len(t.kids) == 0 {
		return nil, nil, false
	}
	if name == ir.Range {
		rows, known = count(t.kids)
		return rows, nil, known
	}
	if record := r.intact(t.kids[0]); record != nil && record.node.Is(ir.Record) && name != ir.Zip && name != ir.Product {
		rows, known = entries(record, name)
		return rows, []*ir.Node{record.node}, known
	}
	var columns [][]*term
	read := r.elements
	if name == ir.Values || name == ir.Product {
		read = r.members
	}
	for _, kid := range t.kids {
		column, more, known := read(kid)
		if !known {
			return nil, nil, false
		}
		columns, tables = append(columns, column), append(tables, more...)
	}
	switch name {
	case ir.Values:
		return columns[0], tables, true
	case ir.Keys:
		rows = numbers(0, len(columns[0]))
		for _, index := range rows {
			index.vague = r.dialect.Absent != "" // JavaScript's for-in gives strings, which only index alike
		}
		return rows, nil, true
	case ir.Entries:
		return zip([][]*term{numbers(0, len(columns[0])), columns[0]}), tables, true
	case ir.Zip:
		return zip(columns), tables, true
	}
	rows, known = product(columns)
	return rows, tables, known
}

func count(bounds []*term) ([]*term, bool) {
	from, fromKnown := 0, true
	if len(bounds) == 2 {
		from, fromKnown = integer(bounds[0])
	}
	to, toKnown := integer(bounds[len(bounds)-1])
	if len(bounds) > 2 || !fromKnown || !toKnown || to < from || uint(to-from) > maxRange {
		return nil, false
	}
	return numbers(from, to), true
}

func numbers(from, to int) []*term {
	var terms []*term
	for n := from; n < to; n++ {
		number := made(&ir.Node{Kind: ir.Scalar, Texts: []string{strconv.Itoa(n)}}, nil)
		if n == 0 {
			number.node.Flags = ir.Falsy
		}
		terms = append(terms, number)
	}
	return terms
}

func entries(record *term, name string) ([]*term, bool) {
	var rows, keys []*term
	for _, pair := range record.kids {
		if !pair.node.Is(ir.Pair) || len(pair.kids) == 0 {
			return nil, false
		}
		key, held := pair.kids[0], pair.kids[len(pair.kids)-1]
		if len(pair.kids) == 1 {
			key = madeString(pair.node.Name)
		}
		keys = append(keys, key)
		switch name {
		case ir.Keys:
			rows = append(rows, key)
		case ir.Values:
			rows = append(rows, held)
		default:
			rows = append(rows, collect(ir.List, []*term{key, held}))
		}
	}
	// Of two entries with one key, only the last is ever tested.
	return rows, !repeatsAKey(keys)
}

func repeatsAKey(keys []*term) bool {
	seen := map[string]bool{}
	for _, key := range keys {
		same := keyOf(key)
		if same != "" && seen[same] {
			return true
		}
		seen[same] = true
	}
	return false
}

// keyOf returns a text that equal keys share, as Python's 1, 1.0 and True do, or "" if the key is no literal.
func keyOf(key *term) string {
	switch literal := resolved(key); {
	case literal.node.Has(ir.Plain):
		return strconv.Quote(literal.node.Name)
	case literal.node.Is(ir.Scalar):
		text := strings.TrimSuffix(leafText(literal), ".0")
		return cmp.Or(map[string]string{"True": "1", "False": "0"}[text], text)
	}
	return ""
}

func zip(columns [][]*term) []*term {
	shortest := slices.MinFunc(columns, func(a, b []*term) int { return len(a) - len(b) })
	rows := make([]*term, len(shortest))
	for i := range rows {
		var cells []*term
		for _, column := range columns {
			cells = append(cells, column[i])
		}
		rows[i] = collect(ir.List, cells)
	}
	return rows
}

func product(columns [][]*term) ([]*term, bool) {
	combinations := [][]*term{nil}
	for _, column := range columns {
		if len(combinations)*len(column) > maxProduct {
			return nil, false
		}
		var longer [][]*term
		for _, combination := range combinations {
			for _, cell := range column {
				longer = append(longer, append(slices.Clip(combination), cell))
			}
		}
		combinations = longer
	}
	rows := make([]*term, len(combinations))
	for i, cells := range combinations {
		rows[i] = collect(ir.List, cells)
	}
	return rows, true
}
