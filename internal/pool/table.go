package pool

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// table is the part of a file from its header on.
type table struct {
	text      string
	delimiter rune
	header    []string
	// line is that of the header.
	line int
	// padded is set where the header has spaces around its cells. Elsewhere they
	// are part of a text value.
	padded bool
}

func readTable(text string, target Target) (File, error) {
	t, ok := findHeader(text, target)
	if !ok {
		return File{}, errors.New("found no header row; name the columns, such as input and output, or each parameter and expected")
	}
	rows, err := t.quotedRows()
	if err != nil && t.delimiter == '\t' && strings.Count(t.text, "\n") <= maxRecords {
		rows, err = t.plainRows(), nil // tabs need no quoting, so its quotes belong to the source
	}
	if err != nil {
		return File{}, err
	}

	var records []record
	for _, row := range rows[1:] {
		if isBlank(row.cells) || slices.Equal(row.cells, rows[0].cells) || strings.HasPrefix(row.cells[0], "#") && isBlank(row.cells[1:]) {
			continue
		}
		if len(row.cells) > len(t.header) && !isBlank(row.cells[len(t.header):]) {
			return File{}, fmt.Errorf("line %d has %d cells under a header of %d; put a cell that holds %q in double quotes",
				row.line, len(row.cells), len(t.header), t.delimiter)
		}
		r := record{line: row.line}
		for i, text := range row.cells[:min(len(row.cells), len(t.header))] {
			if t.padded {
				text = strings.TrimSpace(text)
			}
			if t.header[i] != "" {
				r.cells = append(r.cells, cell{name: t.header[i], text: text})
			}
		}
		records = append(records, r)
	}
	var total []Skip
	if last := len(records) - 1; last >= 0 && isTotal(records[last], target) {
		records, total = records[:last], []Skip{{records[last].line, "is a row of totals"}}
	}
	file, err := convert(records, target)
	file.Skipped = append(file.Skipped, total...)
	return file, err
}

// isTotal tells a spreadsheet's closing row from a case about the word "total",
// which would have a word as its result.
func isTotal(r record, target Target) bool {
	if len(r.cells) == 0 || !slices.Contains([]string{"Total", "TOTAL", "Sum"}, strings.Trim(r.cells[0].text, ": ")) {
		return false
	}
	return !slices.ContainsFunc(r.cells, func(c cell) bool {
		return roleOf(c.name, target) == roleOutput && strings.ContainsFunc(c.text, unicode.IsLetter)
	})
}

// findHeader looks for the first line that some delimiter cuts into names that we know.
func findHeader(text string, target Target) (table, bool) {
	for line := 1; line <= maxTitleRows && text != ""; line++ {
		first, rest, _ := strings.Cut(text, "\n")
		for _, delimiter := range "\t,;|" {
			t := table{text: text, delimiter: delimiter, line: line, padded: true}
			names, _ := t.reader(first).Read()
			if !isHeader(names, target) {
				continue
			}
			t.padded = strings.Contains(first, string(delimiter)+" ") || strings.Contains(first, " "+string(delimiter))
			for _, name := range names {
				t.header = append(t.header, strings.TrimSpace(name))
			}
			for t.header[len(t.header)-1] == "" {
				t.header = t.header[:len(t.header)-1]
			}
			return t, true
		}
		text = rest
	}
	return table{}, false
}

func isHeader(names []string, target Target) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		role := roleOf(name, target)
		return role == roleText || len(names) > 1 && (role == roleOutput || role == roleRaises)
	})
}

func (t table) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = t.delimiter, -1, t.padded && t.delimiter != '\t'
	return r
}

type row struct {
	line  int
	cells []string
}

func (t table) quotedRows() (rows []row, err error) {
	r := t.reader(t.text)
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if e, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf(`line %d: %w; put the whole cell in double quotes, and double each " inside it`, t.line+e.StartLine-1, e.Err)
		}
		if len(rows) > maxRecords {
			return nil, errTooMany
		}
		line, _ := r.FieldPos(0)
		rows = append(rows, row{t.line + line - 1, cells})
	}
}

func (t table) plainRows() (rows []row) {
	for i, line := range strings.Split(t.text, "\n") {
		rows = append(rows, row{t.line + i, strings.Split(line, "\t")})
	}
	return rows
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
