package lang

import (
	"strings"
)

// Statements parts the code at its semicolons and at the line ends that close a
// statement. Where blocks are indented, each line of a block is one.
func (c Code) Statements() []Code {
	if c.Len() > 0 && !strings.ContainsAny(c.String(), ";\n") {
		return []Code{c}
	}
	var statements []Code
	start := 0
	end := func(at, next int) {
		if at > start {
			statements = append(statements, c.Slice(start, at))
		}
		start = next
	}
	for i, t := range c.Outer() {
		continued := i == 0 || t.Kind == TokenOperator || c.Tokens[i-1].Kind == TokenOperator
		if t.Text == ";" {
			end(i, i+1)
		} else if t.Newline && (c.lang.indented || !continued) {
			end(i, i)
		}
	}
	end(c.Len(), c.Len())
	return statements
}

// Dedent removes the indentation that all of src's lines share, and the space
// around it. A line that starts within a string is left as it is.
func (l *Language) Dedent(src string) string {
	src = strings.TrimRight(src, " \t\r\n")
	if src == "" || src[0] > ' ' || !strings.Contains(src, "\n") {
		return strings.TrimSpace(src)
	}
	lines := strings.SplitAfter(src, "\n")
	inString := make([]bool, len(lines))
	s := scanner{lang: l, src: src}
	margin, at, t := len(src), 0, s.next()
	for i, line := range lines {
		for t.Kind != TokenEnd && t.End() <= at {
			t = s.next()
		}
		inString[i] = t.Kind != TokenEnd && int(t.At) < at
		if !inString[i] && strings.TrimSpace(line) != "" {
			margin = min(margin, len(indentation(line)))
		}
		at += len(line)
	}
	for i, line := range lines {
		if !inString[i] {
			lines[i] = line[min(margin, len(indentation(line))):]
		}
	}
	return strings.TrimSpace(strings.Join(lines, ""))
}

// indentation returns the spaces and tabs that start a line.
func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// Defines guesses the name that a definition, such as a fixture, a constant or an
// import, binds. Definitions that bind one name give the same guess.
func (c Code) Defines() string {
	for c.At(0).Text == "@" || c.At(0).Text == "#" {
		next := 1
		for i, t := range c.Outer() {
			if i > 0 && t.Newline {
				next = i
				break
			}
		}
		c = c.From(next)
	}
	name := ""
	for i, t := range c.Outer() {
		switch {
		case t.Text == "{" && i == 1: // import {a}, const {a}
			return c.At(i + 1).Text
		case t.Kind == TokenWord && t.Text != "from":
			name = t.Text
		case t.Text != "." && t.Text != "::" && t.Text != "," && i > 0 && t.Text != "<" && t.Text != "[":
			return name
		}
	}
	return name
}
