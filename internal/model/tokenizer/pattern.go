package tokenizer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	// gpt2Pattern is the one that the ByteLevel pre-tokenizer applies.
	gpt2Pattern = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	// spaceEnding closes nearly every pattern, and holds its only look-ahead.
	spaceEnding = `|\s+(?!\S)|\s+`
	// whiteSpace is what \s means to Oniguruma, the reference's regexp engine.
	whiteSpace = `\t-\r\x{85}\p{Z}`
)

// patternSplitter returns a splitter whose pieces are a pattern's matches and
// the gaps between them. It never backtracks.
func patternSplitter(pattern string) (splitter, error) {
	switch pattern {
	case qwen2Pattern:
		return splitQwen2, nil
	case llama3Pattern:
		return splitLlama3, nil
	case o200kPattern:
		return splitO200k, nil
	}
	re, err := compilePattern(pattern)
	if err != nil {
		return nil, fmt.Errorf("the pattern %s (%w)", pattern, err)
	}
	spaceGroup := re.SubexpIndex("space")
	return func(text string) int {
		match := re.FindStringSubmatchIndex(text)
		switch {
		case match == nil:
			return len(text)
		case match[0] > 0:
			return match[0]
		case spaceGroup > 0 && match[2*spaceGroup] == 0 && match[1] < len(text):
			return leaveLast(text, match[1])
		}
		return match[1]
	}, nil
}

// compilePattern translates from Oniguruma's syntax, and refuses whatever the
// two engines read differently. A group named space stands for spaceEnding.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	pattern, endsInSpace := strings.CutSuffix(pattern, spaceEnding)
	var out strings.Builder
	inClass := false
	for pattern != "" {
		atom := pattern[:1]
		if atom == `\` {
			atom = pattern[:min(2, len(pattern))]
		}
		pattern = pattern[len(atom):]
		switch {
		case atom == `\s` && inClass:
			atom = whiteSpace
		case atom == `\s`:
			atom = "[" + whiteSpace + "]"
		case len(atom) == 2 && strings.ContainsAny(atom[1:], "SdDwWbBAzxQ"),
			!inClass && (atom == "^" || atom == "$" || atom == "."),
			inClass && (atom == "[" || atom == "&" && strings.HasPrefix(pattern, "&")):
			return nil, fmt.Errorf("it uses %s", atom)
		case atom == "[" || atom == "]":
			inClass = atom == "["
		}
		out.WriteString(atom)
	}
	if endsInSpace {
		out.WriteString("|(?P<space>[" + whiteSpace + "]+)")
	}
	re, err := regexp.Compile(out.String())
	if err == nil && re.MatchString("") {
		return nil, errors.New("it matches the empty text")
	}
	return re, err
}
