// This program ranks, generates a function, tests it, and tells Exemplar how it went.
//
//	go run ./examples/go --generator http://127.0.0.1:8000/v1 --model NAME
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/sashabaranov/go-openai"

	"exemplar/api"
)

func main() {
	exemplar := flag.String("exemplar", "http://127.0.0.1:8080", "the service")
	generator := flag.String("generator", "", "an OpenAI-compatible URL")
	model := flag.String("model", "", "the generator's model")
	request := flag.String("request", "examples/request.json", "a request for a Python function")
	flag.Parse()
	if *generator == "" || *model == "" {
		log.Fatal("give --generator and --model")
	}
	if err := run(context.Background(), *exemplar, *generator, *model, *request); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, exemplar, generator, model, requestFile string) error {
	client, err := api.NewClientWithResponses(exemplar, api.WithRequestEditorFn(authorize))
	if err != nil {
		return err
	}
	request, err := os.ReadFile(requestFile)
	if err != nil {
		return err
	}
	reply, err := client.RankWithBodyWithResponse(ctx, "application/json", bytes.NewReader(request))
	if err != nil {
		return err
	}
	ranked := reply.JSON200
	if ranked == nil {
		return fmt.Errorf("rank: %s", reply.Body)
	}

	body, err := generate(ctx, generator, model, ranked.Prompt)
	if err != nil {
		return fmt.Errorf("generate: %w", err)
	}
	passed, err := check(ctx, ranked.Prompt+body, ranked.Ranking)
	if err != nil {
		return fmt.Errorf("check: %w", err)
	}

	feedback := api.Feedback{Passed: passed}
	if passed {
		feedback.Solution = body
	}
	sent, err := client.SendFeedbackWithResponse(ctx, ranked.RunID, feedback)
	if err != nil {
		return err
	}
	if sent.StatusCode() != http.StatusNoContent {
		return fmt.Errorf("feedback: %s", sent.Body)
	}
	fmt.Printf("%s%s\n# run %s, passed: %t\n", ranked.Prompt, body, ranked.RunID, passed)
	return nil
}

func authorize(_ context.Context, r *http.Request) error {
	if key := os.Getenv("EXEMPLAR_KEY"); key != "" {
		r.Header.Set("Authorization", "Bearer "+key)
	}
	return nil
}

// generate returns the function's body, which ends at the first line that is not indented.
func generate(ctx context.Context, url, model, prompt string) (string, error) {
	config := openai.DefaultConfig(os.Getenv("GENERATOR_KEY"))
	config.BaseURL = url
	completion, err := openai.NewClientWithConfig(config).CreateCompletion(ctx, openai.CompletionRequest{
		Model: model,
		// A tokenizer joins a newline to the indentation after it, so leave both to the model.
		Prompt:      strings.TrimSuffix(prompt, "\n"),
		MaxTokens:   256,
		Temperature: math.SmallestNonzeroFloat32, // the client leaves a zero out
	})
	if err != nil {
		return "", err
	}
	if len(completion.Choices) == 0 {
		return "", errors.New("the reply has no choices")
	}
	body := regexp.MustCompile(`\n\S`).Split(completion.Choices[0].Text, 2)[0]
	return strings.TrimPrefix(body, "\n"), nil
}

// check runs the code on the whole pool, in a sandbox.
func check(ctx context.Context, code string, pool []api.Entry) (passed bool, err error) {
	cases := []string{}
	for _, e := range pool {
		if e.Status != api.EntryStatusConflict {
			cases = append(cases, e.Text)
		}
	}
	job, err := json.Marshal(map[string]any{"code": code, "cases": cases})
	if err != nil {
		return false, err
	}
	cmd := exec.CommandContext(ctx, "python3", "examples/python/check.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(job), os.Stderr
	out, err := cmd.Output()
	return string(out) == "true", err
}
