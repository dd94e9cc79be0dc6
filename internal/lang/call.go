package lang

import (
	"strings"
)

// Calls returns the first calls of a function in the code, up to a limit, each with its receiver.
func (c Code) Calls(function string, limit int) []Value {
	var calls []Value
	for i, t := range c.Tokens {
		if t.Text != function || len(calls) == limit {
			continue
		}
		open := i + 1
		if c.At(open).Text == "::" {
			open++
		}
		if c.At(open).Text == "<" {
			open += int(c.At(open).partner) + 1
		}
		if arguments, _, ok := c.Group(open); ok && c.At(open).Text == "(" {
			start := c.chainStart(i)
			call := c.Slice(start, open).call(arguments, 0)
			call.Source = c.Slice(start, open+arguments.Len()+2).String()
			calls = append(calls, call)
		}
	}
	return calls
}

// chainStart returns where a.b(1).c starts, given the index of c.
func (c Code) chainStart(i int) int {
	for i > 1 && (c.Tokens[i-1].Text == "." || c.Tokens[i-1].Text == "::") {
		i -= 2
		for c.Tokens[i].partner < 0 && i+int(c.Tokens[i].partner) >= 0 {
			i += int(c.Tokens[i].partner)
			if i == 0 || c.Tokens[i].Newline || c.Tokens[i-1].Kind != TokenWord && c.Tokens[i-1].Kind != TokenClose {
				break
			}
			i--
		}
	}
	return i
}

// LastName drops the path before a name: it is total for Cart.total or shop::total.
func LastName(path string) string { return path[strings.LastIndexAny(path, ".:")+1:] }
