package syntax

import "context"

// bytesPerToken bounds the memory that a token takes in a tree and in what is
// made of it, in C and in Go together. Dense code has a token a byte, and usual
// code one in four, so a text's size says little.
const bytesPerToken = 500

type meterKey struct{}

// WithMeter returns a context under which meter is told, before each parse and
// from any goroutine, how many bytes of memory it may take. To refuse, the meter
// cancels the context.
func WithMeter(ctx context.Context, meter func(bytes int64)) context.Context {
	return context.WithValue(ctx, meterKey{}, meter)
}

// announce tells ctx's meter of a parse, and returns an error if it must not start.
func announce(ctx context.Context, text string) error {
	if meter, ok := ctx.Value(meterKey{}).(func(int64)); ok {
		meter(bytesPerToken * int64(countTokens(text)))
	}
	return ctx.Err()
}

// countTokens counts words, line ends and marks, in strings and comments too.
func countTokens(text string) int {
	count, inWord := 0, false
	for _, r := range text {
		isLetter := r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
		if r != ' ' && r != '\t' && (!isLetter || !inWord) {
			count++
		}
		inWord = isLetter
	}
	return count
}
