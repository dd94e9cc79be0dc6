package problem

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/prompt"
)

// record is a problem as JSON. One with a release, a package or drafts is a
// real test suite.
type record struct {
	ID          string        `json:"id"`
	Package     string        `json:"package"`
	Release     string        `json:"release"`
	Description string        `json:"description"`
	Signature   string        `json:"signature"`
	Language    string        `json:"language"`
	Examples    []api.Example `json:"examples"`
	Solution    string        `json:"solution"`
	Drafts      []Draft       `json:"drafts"`
	// Imports is source text, or a list of its lines.
	Imports jsontext.Value `json:"imports"`
}

// Parse reads one problem from a JSON object. It runs no code, and its errors
// quote none.
func Parse(object []byte) (Problem, error) {
	if len(object) > apijson.MaxBody {
		return Problem{}, fmt.Errorf("is longer than %d MiB", apijson.MaxBody>>20)
	}
	var in record
	if err := apijson.Unmarshal(object, &in); err != nil {
		return Problem{}, fmt.Errorf("%w (a problem is one JSON object with description, signature, examples, and solution or drafts)", err)
	}
	if err := in.check(); err != nil {
		return Problem{}, err
	}
	imports, err := in.imports()
	if err != nil {
		return Problem{}, err
	}
	req, err := apijson.Request(api.RankRequest{
		Description: in.Description, Signature: in.Signature, Language: in.Language, Examples: in.Examples,
	}, time.Time{})
	if err != nil {
		return Problem{}, err
	}
	p := Problem{ID: cmp.Or(in.ID, IDOf(req.Spec)), Spec: req.Spec, Pool: req.Examples, Drafts: in.Drafts}
	if in.isSuite() {
		p.WholeSuite = true
		p.Package = cmp.Or(in.Package, p.ID[:max(0, strings.LastIndexByte(p.ID, '/'))], in.Release)
	}
	p = p.withImports(imports)
	if _, err := p.Cases(p.Pool); err != nil {
		return Problem{}, err
	}
	return p.SolvedBy(in.Solution), nil
}

// IDOf names a problem that has no id, so that it keeps its split wherever it
// moves in a file.
func IDOf(spec prompt.Spec) string {
	sum := sha256.Sum256([]byte(spec.Signature + "\n" + spec.Description))
	return fmt.Sprintf("%x", sum[:6])
}

func (r record) isSuite() bool { return r.Package != "" || r.Release != "" || r.Drafts != nil }

func (r record) check() error {
	if len(r.Examples) == 0 || len(r.Examples) > apijson.MaxPool {
		return fmt.Errorf("examples: must hold from 1 to %d cases", apijson.MaxPool)
	}
	if !r.isSuite() && strings.TrimSpace(r.Solution) == "" {
		return errors.New("solution: is empty; give it, or drafts")
	}
	for i, draft := range r.Drafts {
		if len(draft.Failed) == 0 {
			return fmt.Errorf("drafts[%d].failed: is empty, and a draft is a program that fails a case", i)
		}
		for index := range draft.Failed {
			if index < 0 || index >= len(r.Examples) {
				return fmt.Errorf("drafts[%d].failed: has the key %d, and the examples run from 0 to %d", i, index, len(r.Examples)-1)
			}
		}
	}
	return nil
}

func (r record) imports() (string, error) {
	var text string
	if len(r.Imports) == 0 || json.Unmarshal(r.Imports, &text) == nil {
		return text, nil
	}
	var lines []string
	if json.Unmarshal(r.Imports, &lines) != nil {
		return "", errors.New("imports: must be text, or a list of lines")
	}
	return strings.Join(lines, "\n"), nil
}
