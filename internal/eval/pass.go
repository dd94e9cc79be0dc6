package eval

import (
	"context"
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"exemplar/internal/diskcache"
	"exemplar/internal/eval/dataset"
	"exemplar/internal/problem"
	"exemplar/internal/prompt"
)

// attempt is one prompt for the generator, and the trials that share it.
type attempt struct {
	p      problem.Problem
	trials []Trial
	reply  reply
}

// generate has a program written for each distinct prompt, and judges it.
func (r run) generate(ctx context.Context, name string, problems []problem.Problem, results []Result) error {
	var attempts []*attempt
	for i, p := range problems {
		byPrompt := map[string]*attempt{}
		for _, t := range results[i].Trials {
			if t.Arm != None && !slices.Contains(r.PassLimits, t.Limit) {
				continue
			}
			if byPrompt[t.prompt] == nil {
				byPrompt[t.prompt] = &attempt{p: p}
				attempts = append(attempts, byPrompt[t.prompt])
			}
			byPrompt[t.prompt].trials = append(byPrompt[t.prompt].trials, t)
		}
	}

	g := r.Generator
	err := r.each(ctx, name+": generating", len(attempts), g.Parallel, func(ctx context.Context, i int) error {
		a := attempts[i]
		text, err := a.prompt(g.Chat)
		if err == nil {
			key := []any{g.URL, g.Model, g.Chat, g.MaxTokens, text}
			a.reply, err = diskcache.Memo(r.CacheDir, key, func() (reply, error) { return g.complete(ctx, text) })
		}
		return about(a.p, err)
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(attempts, func(a *attempt) bool { return !a.reply.TooLong }) {
		return errors.New("no prompt fits the generator's context; lower --generator-max-tokens")
	}

	return r.each(ctx, name+": judging", len(attempts), runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		a := attempts[i]
		if a.reply.TooLong {
			return nil
		}
		source, err := program(a.p.Spec, a.reply.Text, g.Chat)
		if err != nil {
			return err
		}
		passed, err := dataset.Passes(ctx, r.CacheDir, a.p, source)
		for _, t := range a.trials {
			if t.Values[Pass] = 0; passed {
				t.Values[Pass] = 100
			}
		}
		return about(a.p, err)
	})
}

// prompt is the ranked prompt, or for a chat model the same cases in the chat template.
func (a *attempt) prompt(chat bool) (string, error) {
	if !chat {
		// Most tokenizers join a newline to the indentation after it. A prompt
		// that ends between the two tells the model that the function is over.
		return strings.TrimSuffix(a.trials[0].prompt, "\n"), nil
	}
	spec := a.p.Spec
	spec.Template = prompt.Chat
	b, err := prompt.New(spec)
	if err != nil {
		return "", err
	}
	cases, err := shown(a.p, a.trials[0])
	return b.Render(cases...), err
}

var (
	codeBlock = regexp.MustCompile("(?s)```[^\n]*\n(.*?)(?:```|$)")
	topLevel  = regexp.MustCompile(`\n[^\s#]`)
	// tryOut starts the lines with which a model tests its own function.
	tryOut = regexp.MustCompile(`\n(assert\b|print\(|if __name__|# (Test|Example))`)
)

// program makes a whole program of a reply. It leaves the examples out of the
// docstring, so that equal replies are judged once.
func program(spec prompt.Spec, text string, chat bool) (string, error) {
	b, err := prompt.New(spec)
	if err != nil {
		return "", err
	}
	head := b.Render()
	if !chat && b.Function() != "" {
		return head + before(topLevel, text), nil
	}
	blocks := codeBlock.FindAllStringSubmatch(text, -1)
	defines := func(code string) bool { return strings.Contains("\n"+code, "\ndef "+b.Function()) }
	if len(blocks) > 0 && chat {
		text = blocks[max(0, slices.IndexFunc(blocks, func(m []string) bool { return defines(m[1]) }))][1]
	}
	if text = before(tryOut, text); defines(text) {
		// The head brings the imports and helpers; the reply defines the function anew.
		return head + "\n" + text, nil
	}
	return head + problem.Continuation(spec, text), nil
}

func before(end *regexp.Regexp, text string) string {
	if at := end.FindStringIndex(text); at != nil {
		return text[:at[0]+1]
	}
	return text
}
