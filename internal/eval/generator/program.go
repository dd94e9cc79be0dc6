package generator

import (
	"regexp"
	"slices"
	"strings"

	"exemplar/internal/problem"
)

var (
	// reasoning is what some models put before their reply. It may be cut off.
	reasoning = regexp.MustCompile(`(?s)\A\s*<think>.*?(</think>|\z)`)
	// A fence that is indented as deep as a function's body is part of a docstring.
	codeBlock = regexp.MustCompile("(?ms)^( {0,3})```[^\n]*\n(.*?)(^ {0,3}```|\\z)")
	topLevel  = regexp.MustCompile(`\n[^\s#]`)
	// tryOut starts the lines with which a model tests its own function.
	tryOut = regexp.MustCompile(`\n(assert\b|print\(|if __name__|# (Test|Example))`)
)

// isWhole reports whether the function had ended before a reply was cut off.
func isWhole(text string, chat bool) bool {
	if !chat {
		return topLevel.MatchString(text)
	}
	return slices.ContainsFunc(codeBlock.FindAllStringSubmatch(text, -1), func(block []string) bool {
		return block[3] != "" && strings.Contains(block[2], "def ")
	})
}

// Program makes a Python program of a reply. It leaves the examples out of the
// docstring, so that equal replies are judged once.
func Program(p problem.Problem, reply string, chat bool) (string, error) {
	head, function, err := p.Head()
	if err != nil {
		return "", err
	}
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	if !chat && function != "" {
		return head + before(topLevel, reply), nil
	}
	definition := regexp.MustCompile(`(?m)^[ \t]*(async +)?def +` + regexp.QuoteMeta(function))
	if blocks := codeBlock.FindAllStringSubmatch(reply, -1); chat && len(blocks) > 0 {
		defining := slices.IndexFunc(blocks, func(block []string) bool { return definition.MatchString(block[2]) })
		block := blocks[max(0, defining)]
		reply = strings.ReplaceAll("\n"+block[2], "\n"+block[1], "\n")[1:]
	}
	code := before(tryOut, reply)
	if definition.MatchString(code) {
		return code, nil
	}
	return head + problem.Continuation(p.Spec, code), nil
}

func before(end *regexp.Regexp, text string) string {
	if at := end.FindStringIndex(text); at != nil {
		return text[:at[0]+1]
	}
	return text
}
