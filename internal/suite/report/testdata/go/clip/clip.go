// Package clip is a wrong attempt: it trims, lowers, crashes on "" and accepts a negative width.
package clip

import "strings"

// Clip returns the first bytes of a text.
func Clip(text string, width int) (string, error) {
	_ = text[0]
	return strings.ToLower(strings.TrimSpace(text[:min(max(width, 0), len(text))])), nil
}

// Words cuts a text at its spaces.
func Words(text string) []string { return strings.Split(text, " ") }
