package table

import (
	"regexp"
	"slices"
	"strings"
)

// markdownTable is a table and the heading that it stands under.
type markdownTable struct {
	heading string
	rows    []gridRow
}

var (
	heading = regexp.MustCompile(`^#{1,6} +(.*)`)
	word    = regexp.MustCompile(`[\pL\pN_$]+`)
	// namesFunction is a heading that is code: `name`, name(…) or snake_case.
	namesFunction = regexp.MustCompile("^`[^`]+`$|^[\\w.]+\\(.*\\)$|^[a-z]+(?:_[a-z]+)+$")
)

// readMarkdown reads the tables of cases among lines, and returns the other
// lines, with those of tables left empty.
func (r *reader) readMarkdown(lines []string) (rest []string, err error) {
	if len(lines) > maxRows {
		return nil, errTooMany
	}
	tables, rest := r.findTables(lines)
	isOwn := func(t markdownTable) bool { return slices.ContainsFunc(word.FindAllString(t.heading, -1), r.isNamedBy) }
	someAreOwn := slices.ContainsFunc(tables, isOwn)
	for _, t := range tables {
		holdsCalls := slices.ContainsFunc(t.rows, func(row gridRow) bool {
			return slices.ContainsFunc(row.cells, func(text string) bool { return r.callsTarget(cell{text: text}) })
		})
		if !isOwn(t) && !holdsCalls && (someAreOwn || namesFunction.MatchString(t.heading)) {
			r.skip(t.rows[0].line, "is a table under a heading that does not name "+r.Name)
			continue
		}
		if err := r.readGrid(t.rows, '|'); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func (t *target) findTables(lines []string) (tables []markdownTable, rest []string) {
	rest = slices.Clone(lines)
	var headings [6]string
	for i := 0; i < len(lines); i++ {
		if m := heading.FindStringSubmatch(lines[i]); m != nil {
			level := strings.IndexByte(lines[i], ' ') - 1
			clear(headings[level:])
			headings[level] = strings.TrimSpace(m[1])
		}
		hasRule := i+1 < len(lines) && rule.MatchString(lines[i+1])
		if !strings.Contains(lines[i], "|") || !hasRule && !strings.HasPrefix(lines[i], "|") || !t.isHeader(markdownCells(lines[i])) {
			continue
		}
		table := markdownTable{heading: t.nearestHeading(headings[:])}
		for ; i < len(lines) && strings.Contains(lines[i], "|"); i++ {
			table.rows, rest[i] = append(table.rows, gridRow{i + 1, markdownCells(lines[i])}), ""
		}
		tables = append(tables, table)
		i--
	}
	return tables, rest
}

// nearestHeading passes over a subheading such as "Examples" for the one that says of what.
func (t *target) nearestHeading(headings []string) string {
	for _, text := range slices.Backward(headings) {
		if text != "" && !slices.Contains([]string{"examples", "example", "cases", "tests", "testcases", "edgecases", "errors"}, normal(text)) {
			return text
		}
	}
	return ""
}

func markdownCells(line string) []string {
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, text := range cells {
		cells[i] = withoutBackticks(strings.TrimSpace(strings.ReplaceAll(text, "\x00", "|")))
	}
	return cells
}

func withoutBackticks(text string) string {
	if strings.Count(text, "`") == 2 && text[0] == '`' && text[len(text)-1] == '`' {
		return text[1 : len(text)-1]
	}
	return text
}
