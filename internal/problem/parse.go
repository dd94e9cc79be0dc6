package problem

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"exemplar/api"
	"exemplar/internal/apijson"
)

// Parse reads the user's own problems from JSON Lines. It runs no code, and its
// errors name the line and quote none of it.
func Parse(data []byte) ([]Problem, error) {
	rows, err := readRows(data)
	if err != nil {
		return nil, err
	}
	problems := make([]Problem, len(rows))
	for i, r := range rows {
		if r.evalPlus != nil {
			return nil, fmt.Errorf("line %d: is an EvalPlus row, whose outputs only come from running it; use `exemplar train`", r.line)
		}
		problems[i] = r.Problem
	}
	return problems, nil
}

// row is one line of a file. An EvalPlus row has only its ID until it is run.
type row struct {
	Problem
	line     int
	evalPlus []byte
}

// taskID spots an EvalPlus row, which Python writes and need not be strict JSON.
var taskID = regexp.MustCompile(`"task_id": ?"([^"]+)"`)

func readRows(data []byte) ([]row, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var rows []row
	lineOf := map[string]int{}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		r := row{line: number}
		if id := taskID.FindSubmatch(line); id != nil && bytes.Contains(line, []byte(`"base_input":`)) {
			r.ID, r.evalPlus = string(id[1]), line
		} else if r.Problem, err = parseOwn(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if first, taken := lineOf[r.ID]; taken {
			return nil, fmt.Errorf("line %d: is the same problem as line %d; remove it, or give each its own id", number, first)
		}
		lineOf[r.ID] = number
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, errors.New("there are no problems in it")
	}
	return rows, nil
}

func parseOwn(line []byte) (Problem, error) {
	var in struct {
		ID          string        `json:"id"`
		Description string        `json:"description"`
		Signature   string        `json:"signature"`
		Language    string        `json:"language"`
		Examples    []api.Example `json:"examples"`
		Solution    string        `json:"solution"`
	}
	if len(line) > apijson.MaxBody {
		return Problem{}, fmt.Errorf("is longer than %d MiB", apijson.MaxBody>>20)
	}
	if err := apijson.Unmarshal(line, &in); err != nil {
		return Problem{}, fmt.Errorf("%w (each line is one JSON object with description, signature, examples and solution, and may have id and language)", err)
	}
	if len(in.Examples) == 0 || len(in.Examples) > apijson.MaxPool {
		return Problem{}, fmt.Errorf("examples: must hold from 1 to %d cases", apijson.MaxPool)
	}
	if strings.TrimSpace(in.Solution) == "" {
		return Problem{}, errors.New("solution: is empty")
	}
	req, err := apijson.Request(api.RankRequest{
		Description: in.Description, Signature: in.Signature, Language: in.Language, Examples: in.Examples,
	}, time.Time{})
	if err != nil {
		return Problem{}, err
	}
	// Without an id, a problem keeps its split wherever it moves in the file.
	sum := sha256.Sum256([]byte(in.Signature + "\n" + in.Description))
	p := Problem{ID: cmp.Or(in.ID, fmt.Sprintf("%x", sum[:6])), Spec: req.Spec, Pool: req.Examples}
	if _, err := p.Cases(p.Pool); err != nil {
		return Problem{}, err
	}
	return p.solvedBy(in.Solution), nil
}

// solvedBy sets the solution, and puts its imports above the signature.
func (p Problem) solvedBy(solution string) Problem {
	var imports string
	if imports, p.Solution = continuation(p.Spec, solution); imports != "" {
		if !strings.Contains(p.Spec.Signature, "def ") {
			p.Spec.Signature = "def " + p.Spec.Signature
		}
		p.Spec.Signature = imports + "\n\n" + p.Spec.Signature
	}
	return p
}
