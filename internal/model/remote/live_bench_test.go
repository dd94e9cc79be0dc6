//go:build live

package remote_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model"
	"exemplar/internal/model/remote"
	"exemplar/internal/prompt"
	"exemplar/internal/rank"
	"exemplar/internal/testcase"
)

var (
	poolSize  = flag.Int("pool", 100, "cases in the benchmark's pool")
	tokenizer = flag.String("tokenizer", "", "the benchmark's --tokenizer")
	inFlight  = flag.Int("max-tokens-in-flight", 0, "the benchmark's --max-tokens-in-flight")
)

// coldPool returns a request of which no server has seen even the start, and
// its one-example prompts.
func coldPool(b *testing.B, round int) (rank.Request, []string) {
	req := rank.Request{Ranker: rank.Free, Spec: prompt.Spec{
		Signature: fmt.Sprintf("def running_total_%d(numbers: list[int], limit: int) -> list[int]:", round),
		Description: "Return the running total of the numbers, in their order. " +
			"Whenever the total passes the limit, it starts again from zero.",
	}}
	builder, err := prompt.New(req.Spec)
	require.NoError(b, err)
	var prompts []string
	for i := range *poolSize {
		var numbers, totals []string
		for j, total := 0, 0; j < 1+i%9; j++ {
			n := (i*37 + j*11) % 101
			if total += n; total > 100+i {
				total = 0
			}
			numbers, totals = append(numbers, fmt.Sprint(n)), append(totals, fmt.Sprint(total))
		}
		example := testcase.Example{Text: fmt.Sprintf("running_total_%d([%s], %d) == [%s]",
			round, strings.Join(numbers, ", "), 100+i, strings.Join(totals, ", "))}
		c, err := builder.Case(example)
		require.NoError(b, err)
		req.Examples, prompts = append(req.Examples, example), append(prompts, builder.Render(c))
	}
	return req, prompts
}

// BenchmarkColdPool times the free ranker, token counting included, in turns
// with the obvious way to use the same server: one batched request on vLLM, and
// one case at a time on llama.cpp. Each goes first every other round.
func BenchmarkColdPool(b *testing.B) {
	var ours, baseline time.Duration
	round := 0
	for b.Loop() {
		src := open(b, remote.Options{URL: liveURL(b), Tokenizer: *tokenizer, MaxTokensInFlight: *inFlight, Timeout: time.Hour})
		info, err := src.Check(b.Context())
		require.NoError(b, err)
		req, prompts := coldPool(b, round)

		for turn := range 2 {
			start := time.Now()
			switch {
			case turn == round%2:
				_, err := rank.New(model.NewCache(src, 1<<28, nil), nil).Rank(b.Context(), req)
				require.NoError(b, err)
				ours += time.Since(start)
				continue
			case info.Kind == "llamacpp":
				start = oneAtATime(b, prompts)
			default:
				oneBatch(b, info.Name, prompts)
			}
			baseline += time.Since(start)
		}
		src.Close()
		round++
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()/float64(round), "exemplar-s")
	b.ReportMetric(baseline.Seconds()/float64(round), "baseline-s")
	b.ReportMetric(ours.Seconds()/baseline.Seconds(), "ratio")
}

// oneAtATime returns when the scoring began. It has a source of its own, so
// that the ranker's token cache stays cold.
func oneAtATime(b *testing.B, prompts []string) time.Time {
	src := open(b, remote.Options{URL: liveURL(b), Timeout: time.Hour})
	defer src.Close()
	tokens, err := src.Tokenize(b.Context(), prompts)
	require.NoError(b, err)
	start := time.Now()
	for _, ids := range tokens {
		_, err := src.Logprobs(b.Context(), []model.Sequence{{Tokens: ids, From: 1}})
		require.NoError(b, err)
	}
	return start
}

func oneBatch(b *testing.B, name string, prompts []string) {
	body, err := json.Marshal(object{"model": name, "prompt": prompts, "echo": true, "logprobs": 1, "max_tokens": 1, "temperature": 0})
	require.NoError(b, err)
	resp, err := http.Post(liveURL(b)+completions, "application/json", bytes.NewReader(body))
	require.NoError(b, err)
	defer resp.Body.Close()
	require.Equal(b, http.StatusOK, resp.StatusCode)
	_, err = io.Copy(io.Discard, resp.Body)
	require.NoError(b, err)
}
