package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxTitleRows is how far down the header may be.
	maxTitleRows = 50
	// maxHeader is how much of a line is searched for names that we know, in bytes.
	maxHeader = 16 << 10
)

var errNoHeader = errors.New("found no header row; name the columns, such as input and output, or each parameter and expected")

// gridRow is a line of a table, cut into cells.
type gridRow struct {
	line  int
	cells []string
}

// delimited is the part of a file from its header on.
type delimited struct {
	text      string
	delimiter rune
	// line is that of the header.
	line int
	// padded is set where the header has spaces around its cells. Elsewhere they
	// are part of a text value.
	padded bool
}

func (r *reader) readDelimited(text string) error {
	d, found := r.findHeader(text, maxTitleRows)
	if !found {
		return errNoHeader
	}
	if strings.Count(d.text, string(d.delimiter)) > maxCells {
		return errTooMany
	}
	if d.delimiter == '|' && strings.HasPrefix(strings.TrimSpace(d.text), "|") {
		_, err := r.readMarkdown(strings.Split(text, "\n"))
		return err
	}
	rows, err := d.rows(false)
	switch {
	case errors.Is(err, errTooMany):
	case err != nil && d.delimiter == '\t':
		rows, err = d.plainRows() // tabs need no quoting, so its quotes belong to the source
	case errors.Is(err, csv.ErrBareQuote):
		rows, err = d.rows(true)
	}
	if err != nil {
		return err
	}
	return r.readGrid(rows, d.delimiter)
}

// findHeader looks for the first line that some delimiter cuts into names that we know.
func (t *target) findHeader(text string, lines int) (delimited, bool) {
	for line := 1; line <= lines && text != ""; line++ {
		first, rest, _ := strings.Cut(text, "\n")
		for _, delimiter := range "\t,;|" {
			d := delimited{text: text, delimiter: delimiter, line: line, padded: true}
			names, _ := d.reader(first[:min(len(first), maxHeader)]).Read()
			if t.isHeader(names) {
				d.padded = strings.Contains(first, string(delimiter)+" ") || strings.Contains(first, " "+string(delimiter))
				return d, true
			}
		}
		text = rest
	}
	return delimited{}, false
}

func (t *target) isHeader(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		role := usualRole(name)
		return role == roleText && (len(names) == 1 || t.parameter(name) < 0) || len(names) > 1 && (role == roleResult || role == roleError)
	})
}

func (d delimited) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = d.delimiter, -1, d.padded && d.delimiter != '\t'
	return r
}

// rows reads the table. With bareQuotes a cell such as {"a":1} needs no quotes
// around it, but none may span lines, as a quote that is never closed would.
func (d delimited) rows(bareQuotes bool) (rows []gridRow, err error) {
	const advice = `put the whole cell in double quotes, and double each " inside it`
	r := d.reader(d.text)
	r.LazyQuotes = bareQuotes
	for len(rows) <= maxRows {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if e, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, atLine(d.line+e.StartLine-1, fmt.Errorf("%w; %s", e.Err, advice))
		}
		line, _ := r.FieldPos(0)
		line += d.line - 1
		if bareQuotes && strings.Contains(strings.Join(cells, ""), "\n") {
			return nil, atLine(line, errors.New("a quote is not closed; "+advice))
		}
		rows = append(rows, gridRow{line, d.trim(cells)})
	}
	return nil, errTooMany
}

func (d delimited) plainRows() (rows []gridRow, err error) {
	if strings.Count(d.text, "\n") > maxRows {
		return nil, errTooMany
	}
	for i, line := range strings.Split(d.text, "\n") {
		rows = append(rows, gridRow{d.line + i, d.trim(strings.Split(line, "\t"))})
	}
	return rows, nil
}

func (d delimited) trim(cells []string) []string {
	if d.padded {
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
	}
	return cells
}

// rule is the line under a header in Markdown and in what databases print.
var rule = regexp.MustCompile(`^[\s:+|]*[-=]{2}[-=\s:+|]*$|^(?:\s*:?-:?\s*\|)+\s*:?-:?\s*$`)

// readGrid reads a table whose first row is its header.
func (r *reader) readGrid(rows []gridRow, delimiter rune) error {
	header, err := columnNames(rows[0])
	if err != nil {
		return err
	}
	var records []record
	for i, row := range rows[1:] {
		isComment := strings.HasPrefix(row.cells[0], "#") && isBlank(row.cells[1:])
		isRule := i == 0 && rule.MatchString(strings.Join(row.cells, "|"))
		if isBlank(row.cells) || slices.Equal(row.cells, rows[0].cells) || isComment || isRule {
			continue
		}
		if len(row.cells) > len(header) && !isBlank(row.cells[len(header):]) {
			return fmt.Errorf("line %d has %d cells under a header of %d; put a cell that holds %q in double quotes",
				row.line, len(row.cells), len(header), delimiter)
		}
		each := record{line: row.line}
		for i, text := range row.cells[:min(len(row.cells), len(header))] {
			if header[i] != "" {
				each.cells = append(each.cells, cell{name: header[i], text: text, inCSV: delimiter != '|'})
			}
		}
		records = append(records, each)
	}
	if last := len(records) - 1; last >= 0 && isTotal(records[last]) {
		r.skip(records[last].line, "is a row of totals")
		records = records[:last]
	}
	return r.readRecords(records)
}

func columnNames(header gridRow) (names []string, err error) {
	if len(header.cells) > maxColumns {
		return nil, atLine(header.line, fmt.Errorf("there are more than %d columns", maxColumns))
	}
	for _, name := range header.cells {
		name = strings.TrimSpace(name)
		if name != "" && slices.Contains(names, name) && usualRole(name) != roleNote {
			return nil, atLine(header.line, fmt.Errorf("two columns are named %.40s; rename one", name))
		}
		names = append(names, name)
	}
	for names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names, nil
}

// isTotal tells a spreadsheet's closing row from a case about the word "total",
// which would have a word as its result.
func isTotal(r record) bool {
	if len(r.cells) == 0 || !slices.Contains([]string{"Total", "TOTAL", "Sum"}, strings.Trim(r.cells[0].text, ": ")) {
		return false
	}
	return !slices.ContainsFunc(r.cells, func(c cell) bool {
		return usualRole(c.name) == roleResult && strings.ContainsFunc(c.text, unicode.IsLetter)
	})
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
