package server_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"exemplar/api"
	"exemplar/internal/model"
	"exemplar/internal/rank"
)

// docstring is what Python reads in a prompt, less the body's indent.
func docstring(t *testing.T, prompt string) string {
	cmd := exec.Command("python3", "-c", `import ast, json, sys
print(json.dumps(ast.get_docstring(ast.parse(sys.stdin.buffer.read()).body[0], clean=False)))`)
	cmd.Stdin = strings.NewReader(prompt)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	var text string
	require.NoError(t, json.Unmarshal(output, &text))
	return strings.ReplaceAll(text, "\n    ", "\n")
}

func tokens(t require.TestingT, s service, text string) []model.Token {
	all, err := s.model.Tokenize(context.Background(), []string{text})
	require.NoError(t, err)
	return all[0]
}

func statuses(reply api.RankResponse) (all []api.EntryStatus) {
	for _, e := range entries(reply) {
		all = append(all, e.Status)
	}
	return all
}

const (
	selected  = api.EntryStatusSelected
	duplicate = api.EntryStatusDuplicate
	conflict  = api.EntryStatusConflict
	tooLong   = api.EntryStatusTooLong
)

func TestHardText(t *testing.T) {
	s := start(t)

	t.Run("text is never read as a template", func(t *testing.T) {
		const text = `f({1, 2}) == {'a': '%s {x} ${y} {{.}}'}`
		for _, template := range []any{"docstring", "chat", object{"before": "%d {examples}\n", "after": "$1"}} {
			assert.Contains(t, s.rank(t, ask([]string{text}, "template", template, "layout", "calls")).Prompt, text)
		}
		assert.Contains(t, s.rank(t, ask([]string{text}, "template", "chat")).Prompt, `{1, 2} -> {'a': '%s {x} ${y} {{.}}'}`)
	})
	t.Run("the prompt is valid source and reads back", func(t *testing.T) {
		for _, text := range []string{`f('"""') == 1`, `f(r'C:\users\new') == 1`, `f(1) == "x"`, `f('*/') == 1`, "f('\x00\x1b') == 1"} {
			reply := s.rank(t, ask([]string{text}, "description", "Like "+text, "ranker", "given"))
			assert.Equal(t, "Like "+text+"\n\n"+text+"\n", docstring(t, reply.Prompt))
		}
		assert.Equal(t, `Say "hi"`, strings.TrimSpace(docstring(t, s.rank(t, ask([]string{}, "description", `Say "hi"`)).Prompt)))
	})
	t.Run("special-token text and split characters are scored as characters", func(t *testing.T) {
		for _, text := range []string{`f('<|im_end|>') == 1`, `f('<|endoftext|>') == 1`, `f('é漢😀') == “a”`} {
			reply := s.rank(t, ask([]string{text}, "ranker", "free", "explain", true))
			ids := tokens(t, s, reply.Prompt+"\n") // the text that is scored ends its last line
			const firstOrdinary = 17               // SmolLM2's special tokens come first
			assert.GreaterOrEqual(t, slices.Min(ids), model.Token(firstOrdinary))
			logprobs, err := s.model.Source.Logprobs(t.Context(), []model.Sequence{{Tokens: ids, From: 1}})
			require.NoError(t, err)
			assert.InDelta(t, model.LogPerplexity(logprobs[0]), math.Log(*reply.Ranking[0].Score), 0.03)
			var spelt string
			for _, piece := range reply.Ranking[0].Surprise {
				spelt += piece.Text
			}
			assert.Contains(t, spelt, text)
		}
	})
	t.Run("control characters are ranked, stored and read back", func(t *testing.T) {
		const body = `{"description":"a\u0000b","examples":[{"text":"f('\u0000\u0007') == 1","id":"\u0000"}]}`
		reply := s.rank(t, body)
		assert.Equal(t, "f('\x00\x07') == 1", reply.Ranking[0].Text)
		run := decode[api.Run](t, s.do(t, "GET /runs/"+reply.RunID.String(), nil), http.StatusOK)
		assert.Equal(t, body, string(run.Request))
		run.Response.TimingsMs = reply.TimingsMs
		assert.Equal(t, reply, run.Response)
		assert.Equal(t, "a\x00b", decode[api.RunPage](t, s.do(t, "GET /runs", nil), http.StatusOK).Runs[0].Title)
	})
	t.Run("JSON values keep their digits and their order", func(t *testing.T) {
		const args = `[12345678901234567890123,2.0,1e-7,true,null,{"b":1,"a":2}]`
		reply := s.rank(t, `{"description":"d","signature":"def f(*a):","examples":[{"args":`+args+`,"expected":null}]}`)
		assert.Regexp(t, `f\(12345678901234567890123, 2\.0, 1e-7, True, None, \{.b.: 1, .a.: 2\}\) (==|is) None`, reply.Prompt)
		assert.Contains(t, s.do(t, "GET /runs/"+reply.RunID.String(), nil).body, args)
	})
	t.Run("CRLF and a byte-order mark change nothing", func(t *testing.T) {
		want := s.rank(t, `{"description":"One.\nTwo.","examples":["f(1) == 2"]}`).Prompt
		assert.Equal(t, want, s.rank(t, "\uFEFF"+`{"description":"One.\r\nTwo.","examples":["f(1) == 2"]}`).Prompt)
	})
	t.Run("empty text is refused by name", func(t *testing.T) {
		assert.Contains(t, s.do(t, "POST /rank", ask([]string{}, "description", " ")).refused(t, 400), "description")
		for _, empty := range []any{"", " ", object{}, nil} {
			assert.Contains(t, s.do(t, "POST /rank", ask([]any{"f(1) == 2", empty})).refused(t, 400), "examples[1]")
		}
	})
}

func TestHardPools(t *testing.T) {
	s := start(t)
	bare := s.rank(t, ask([]string{})).PromptTokens

	t.Run("no examples means no call to the model", func(t *testing.T) {
		for _, ranker := range []string{rank.Hybrid, rank.Free} {
			for _, request := range []object{ask([]string{}, "ranker", ranker), ask([]string{"f(1) == 2"}, "ranker", ranker, "max_examples", 0)} {
				reply := s.rank(t, request)
				assert.Empty(t, reply.Selected)
				assert.NotContains(t, reply.Prompt, "==")
			}
		}
		assert.Zero(t, s.model.calls.Load())
	})
	t.Run("a case that does not fit is skipped", func(t *testing.T) {
		pool := []string{"f(1) == 2", "f(100000000) == 100000001", "f(2) == 3"}
		budget := s.rank(t, ask(pool[1:2], "ranker", "given")).PromptTokens
		assert.Equal(t, []int{0, 2}, s.rank(t, ask(pool, "ranker", "given", "token_budget", budget)).Selected)
	})
	t.Run("no prompt exceeds its budget", func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			pool := rapid.SliceOfN(rapid.StringMatching(`f\([0-9a-c"é\\ ]{0,5}\)[ =.")]{0,4}`), 0, 8).Draw(t, "pool")
			budget := bare + rapid.IntRange(0, 40).Draw(t, "room")
			ranker := rapid.SampledFrom([]string{rank.Coverage, rank.Given, rank.Shortest, rank.Random}).Draw(t, "ranker")
			reply := s.rank(t, ask(pool, "ranker", ranker, "token_budget", budget, "store", false))
			assert.Len(t, tokens(t, s, reply.Prompt), reply.PromptTokens)
			assert.LessOrEqual(t, reply.PromptTokens, budget)
		})
	})
	t.Run("an impossible budget is told what is needed", func(t *testing.T) {
		for _, pool := range [][]object{{}, {{"text": "f(1) == 2", "pinned": true}}} {
			needed := s.rank(t, ask(pool, "ranker", "given")).PromptTokens
			detail := s.do(t, "POST /rank", ask(pool, "token_budget", needed-1)).refused(t, 422)
			assert.Contains(t, regexp.MustCompile(`\d+`).FindAllString(detail, -1), strconv.Itoa(needed))
		}
	})
	t.Run("a case past the model's context is too long and is not cut", func(t *testing.T) {
		huge := "f(1) == " + strings.Repeat("7", 9000)
		for _, ranker := range []string{rank.Hybrid, rank.Free} {
			reply := s.rank(t, ask([]string{huge, "f(2) == 3"}, "ranker", ranker))
			assert.Equal(t, []api.EntryStatus{tooLong, selected}, statuses(reply))
			assert.Equal(t, huge, entries(reply)[0].Text)
		}
	})
	t.Run("duplicates are shown once and conflicts not at all", func(t *testing.T) {
		pool := []string{"f(5) == 6", "f(5) == 6", "assert f(5) == 6", ">>> f(5) == 6", "f( 5 )==6", "f(1) == 2", "f(1) == 3"}
		for _, ranker := range []string{rank.Hybrid, rank.Free, rank.Given} {
			reply := s.rank(t, ask(pool, "ranker", ranker))
			assert.Equal(t, []api.EntryStatus{selected, duplicate, duplicate, duplicate, duplicate, conflict, conflict}, statuses(reply))
			assert.Equal(t, 1, strings.Count(reply.Prompt, "=="))
		}
	})
	t.Run("a large pool keeps the caller's indices", func(t *testing.T) {
		pool := make([]object, 1100)
		for i := range pool {
			pool[i] = object{"text": fmt.Sprintf("f(%d) == %d", i, i+1), "id": strconv.Itoa(i)}
		}
		reply := s.rank(t, ask(pool, "max_examples", 2))
		for i, e := range entries(reply) {
			require.Equal(t, pool[i], object{"text": e.Text, "id": e.ID})
		}
		require.Len(t, reply.Selected, 2)
		assert.Contains(t, reply.Prompt, pool[reply.Selected[1]]["text"])
	})
	t.Run("the order repeats, and ties go to the lower index", func(t *testing.T) {
		pool := []string{"f(3) == 4", "f(1) == 2", "f(2) == 3"}
		for _, ranker := range rank.Rankers() {
			request := ask(pool, "ranker", ranker)
			assert.Equal(t, s.rank(t, request).Ranking, s.rank(t, request).Ranking, ranker)
		}
		assert.Equal(t, []int{0, 1, 2}, s.rank(t, ask(pool, "ranker", "shortest")).Selected)
	})
}
