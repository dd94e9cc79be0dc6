package apijson_test

import (
	stdjson "encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

const maxPool = 4

func parse(body string) (rank.Request, error) {
	in, err := apijson.Decode([]byte(body), maxPool)
	if err != nil {
		return rank.Request{}, err
	}
	return apijson.Request(in.RankRequest, time.Unix(0, 0))
}

const full = `{"description": "d", "signature": "def f(x):", "language": "python",
	"examples" : ["f(1) == 2", {"input": "f(2)", "output": "3", "id": "two", "pinned": true},
		{"args": [12345678901234567890123,2.0,{"b":1,"a":2}], "expected": null, "covers": ["x"]},
		{"args": [], "raises": "TypeError"}] ,
	"ranker": "free", "token_budget": 0, "max_examples": null, "deadline_ms": 50, "seed": 7, "explain": true,
	"template": {"before": "B", "after": "A"}}`

func TestEveryFieldArrives(t *testing.T) {
	got, err := parse(full)
	require.NoError(t, err)
	assert.Equal(t, rank.Request{
		Spec: prompt.Spec{Description: "d", Signature: "def f(x):", Language: "python", Template: "custom", Before: "B", After: "A"},
		Examples: []testcase.Example{
			{Text: "f(1) == 2"},
			{Input: "f(2)", Output: "3", ID: "two", Pinned: true},
			{Args: []byte(`[12345678901234567890123,2.0,{"b":1,"a":2}]`), Expected: []byte("null"), Covers: []string{"x"}},
			{Args: []byte("[]"), Raises: "TypeError"},
		},
		Ranker: "free", TokenBudget: new(0), Deadline: time.Unix(0, 0).Add(50 * time.Millisecond), Seed: 7, Explain: true,
	}, got)
}

func TestTheGoClientsEncodingMeansTheSame(t *testing.T) {
	var viaClient api.RankRequest
	require.NoError(t, stdjson.Unmarshal([]byte(full), &viaClient))
	body, err := stdjson.Marshal(viaClient)
	require.NoError(t, err)
	got, err := parse(string(body))
	require.NoError(t, err)
	want, _ := parse(full)
	assert.Equal(t, want, got)
}

func TestMistakesNameTheirPlace(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	_, err := parse(`{"description": "d", "examples": [{"args": ` + nested(65) + `, "expected": ` + nested(64) + `}]}`)
	require.NoError(t, err)

	for body, want := range map[string]string{
		`{"files": [{"path": "a.py"}]}`:     "files[0]: has no content; send the file's text",
		``:                                  "body: the JSON is empty or cut short",
		`{"examples": ["a"`:                 "body: the JSON is empty or cut short",
		`[]`:                                "body: must be an object",
		`{"examples": []} x`:                "body: is not valid JSON at byte 17",
		`{"description": "d"}`:              "examples: is required",
		`{"examples": null}`:                "examples: is required",
		`{"examples": {}}`:                  "examples: must be an array",
		`{"examples": ["a",]}`:              "is not valid JSON",
		`{"examples": [], "budget": 1}`:     "budget: is not a known field",
		`{"examples": [], "Ranker": ""}`:    "Ranker: is not a known field",
		`{"examples": [], "examples": []}`:  "examples: is not valid JSON at byte 17: duplicate",
		`{"examples": ["a", 7]}`:            "examples[1]: must be a string or an object",
		`{"examples": ["a", {"inpt": ""}]}`: "examples[1].inpt: is not a known field",
		`{"examples": [{"output": 2}]}`:     "examples[0].output: must be a string",
		`{"examples": [{"pinned": 1}]}`:     "examples[0].pinned: must be true or false",
		`{"examples": [{"args": 1}]}`:       "examples[0].args: must be an array",
		`{"examples": [{"covers": [1]}]}`:   "examples[0].covers[0]: must be a string",
		`{"examples": [{"covers": [""]}]}`:  "examples[0].covers: holds an empty label",
		`{"examples": ["a", "\ud800x"]}`:    "examples[1]: is not valid JSON",
		"{\"description\": \"\xff\"}":       "description: is not valid JSON at byte 17: invalid UTF-8",
		`{"token_budget": 1.5}`:             "token_budget: must be a whole number",
		`{"token_budget": "9"}`:             "token_budget: must be a whole number",
		`{"seed": 99999999999999999999}`:    "seed: is out of range",
		`{"template": 1}`:                   "template: must be a string or an object",
		`{"template": {"head": ""}}`:        "template.head: is not a known field",

		`{"examples": [], "template": "custom"}`:           "template: send your own text",
		`{"examples": [], "deadline_ms": 0}`:               "deadline_ms: must be from 1",
		`{"examples": [{"args": ` + nested(66) + `}]}`:     "examples[0].args: is nested more than 64 deep",
		`{"examples": [{"expected": ` + nested(65) + `}]}`: "examples[0].expected: is nested more than 64 deep",
		`{"examples": [{"args": ` + nested(20000) + `}]}`:  "examples[0].args",
	} {
		_, err := parse(body)
		assert.ErrorAs(t, err, new(*rank.InvalidError), want)
		if assert.ErrorContains(t, err, want) {
			assert.Less(t, len(err.Error()), 500)
		}
	}
}

func TestDecodingStopsAtThePoolLimit(t *testing.T) {
	_, err := parse(`{"examples": ["1", "2", "3", "4", "5", never read`)
	assert.ErrorAs(t, err, new(*apijson.TooLargeError))
	assert.ErrorContains(t, err, "more than 4 examples")

	_, err = parse(`{"examples": [{"covers": ["a"]}, {"covers": [` + strings.Repeat(`"a",`, 999_999) + `"a"]}]}`)
	assert.ErrorContains(t, err, "more than 1000000 items")

	var other []api.Example
	err = apijson.Unmarshal([]byte("["+strings.Repeat(`"",`, apijson.MaxPool+1)), &other)
	assert.ErrorAs(t, err, new(*apijson.TooLargeError))
}

func TestAReplyShowsNullScoresAndEmptyLists(t *testing.T) {
	reply, err := json.Marshal(apijson.Response(&rank.Result{
		Ranker: "free", Degraded: rank.CutByDeadline, Ranking: []rank.Entry{{Text: "t", Status: rank.Unscored}},
	}, 1500*time.Microsecond))
	require.NoError(t, err)
	assert.JSONEq(t, `{"ranker": "free", "model": "", "prompt": "", "prompt_tokens": 0,"examples_block":"","example_tokens":0,"skipped":[],"warnings":[], "selected": [],
		"complete": false, "degraded": "deadline",
		"ranking": [{"index": 0, "text": "t", "score": null, "tokens": 0, "status": "unscored"}],
		"usage": {"scored_tokens": 0, "cached_examples": 0}, "timings_ms": {"total": 1.5, "model": 0, "store": 0}}`, string(reply))
}

func FuzzDecode(f *testing.F) {
	f.Add(full)
	f.Fuzz(func(t *testing.T, body string) {
		in, err := apijson.Decode([]byte(body), maxPool)
		if err != nil {
			require.True(t, errors.As(err, new(*rank.InvalidError)) || errors.As(err, new(*apijson.TooLargeError)), err)
			return
		}
		var pool []jsontext.Value
		require.NoError(t, json.Unmarshal([]byte(body[in.PoolStart:in.PoolEnd]), &pool))
		require.Len(t, in.Examples, len(pool))
		_, _ = apijson.Request(in.RankRequest, time.Time{})
	})
}
