package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"exemplar/internal/problem"
)

// row is one line of a file. An EvalPlus row has only its ID until it is run.
type row struct {
	problem.Problem
	line     int
	evalPlus []byte
}

// taskID spots an EvalPlus row, which Python writes and need not be strict JSON.
var taskID = regexp.MustCompile(`"task_id": ?"([^"]+)"`)

// readRows reads JSON Lines. It runs no code, and its errors name the line.
func readRows(data []byte) ([]row, error) {
	var rows []row
	lineOf := map[string]int{}
	err := EachLine(data, func(number int, line []byte) (err error) {
		r := row{line: number}
		if id := taskID.FindSubmatch(line); id != nil && bytes.Contains(line, []byte(`"base_input":`)) {
			r.ID, r.evalPlus = string(id[1]), line
		} else if r.Problem, err = problem.Parse(line); err != nil {
			return err
		}
		if first, taken := lineOf[r.ID]; taken {
			return fmt.Errorf("is the same problem as line %d; remove it, or give each its own id", first)
		}
		lineOf[r.ID] = number
		rows = append(rows, r)
		return nil
	})
	if err == nil && len(rows) == 0 {
		err = errors.New("there are no problems in it")
	}
	return rows, err
}

// EachLine visits the lines of a text file that are not blank, and adds the
// line's number to an error.
func EachLine(data []byte, visit func(number int, line []byte) error) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := visit(number, line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}
