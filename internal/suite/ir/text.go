package ir

import (
	"regexp"
	"strings"

	"exemplar/internal/suite/syntax"
)

// MaxPieces bounds the escapes and holes of a string whose value is worked out.
const MaxPieces = 1000

// Unescape returns the character of an escape that all the languages share, and
// reports whether it is one.
func Unescape(escape string) (string, bool) {
	const written, meant = `\'"nrt`, "\\'\"\n\r\t"
	at := strings.IndexByte(written, escape[len(escape)-1])
	if len(escape) != 2 || at < 0 {
		return "", false
	}
	return meant[at : at+1], true
}

var (
	lineBreak    = regexp.MustCompile(`\s*\n\s*`)
	looseBracket = regexp.MustCompile(`([(\[<])\n|,?\n([)\]>])`)
	docMargin    = regexp.MustCompile(`(?m)^[ \t]*(\* ?|//+ ?)`)
)

// OneLine joins the lines of a function's head, which must hold no comments.
func OneLine(head string) string {
	if !strings.Contains(head, "\n") {
		return head
	}
	head = looseBracket.ReplaceAllString(lineBreak.ReplaceAllString(head, "\n"), "$1$2")
	return strings.ReplaceAll(head, "\n", " ")
}

// toolComment matches a comment that is addressed to a linter or a compiler.
var toolComment = regexp.MustCompile(`^/[/*]\s*(eslint|tslint|@ts-|biome-|oxlint|prettier-|istanbul|c8 |v8 |[#@]__|NOSONAR|NOPMD|noinspection|CHECKSTYLE|TODO)`)

// BlockDoc returns the documentation above an offset, without its marks: the last
// comment that starts with /**, or else the line comments.
func BlockDoc(text string, tree *syntax.Tree, offset int) string {
	comments := CommentsBefore(text, tree, offset)
	if len(comments) == 0 {
		// A /** comment belongs to what follows it, even after an empty line.
		end := len(strings.TrimRight(text[:offset], " \t\n"))
		comments = CommentsBefore(text, tree, end)
		if len(comments) == 0 || !strings.HasSuffix(text[:end], "*/") || comments[len(comments)-1].Start == 0 {
			return ""
		}
	}
	var block string
	var lines []string
	for _, comment := range comments {
		switch {
		case toolComment.MatchString(comment.Text):
		case strings.HasPrefix(comment.Text, "/**"):
			block = strings.TrimSuffix(comment.Text[len("/**"):], "*/")
		case strings.HasPrefix(comment.Text, "//"):
			lines = append(lines, comment.Text)
		}
	}
	if block == "" {
		block = strings.Join(lines, "\n")
	}
	return strings.TrimSpace(docMargin.ReplaceAllString(block, ""))
}
