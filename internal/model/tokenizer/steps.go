package tokenizer

import (
	"cmp"
	"fmt"
	"slices"

	"exemplar/internal/model"
)

// step is a normalizer, a pre-tokenizer or a post-processor of tokenizer.json.
type step struct {
	Type          string `json:"type"`
	Normalizers   []step `json:"normalizers"`
	PreTokenizers []step `json:"pretokenizers"`
	Processors    []step `json:"processors"`

	Pattern struct {
		Regex  string `json:"Regex"`
		String string `json:"String"`
	} `json:"pattern"`
	Behavior         string `json:"behavior"`
	Invert           bool   `json:"invert"`
	Content          string `json:"content"`
	Prepend          string `json:"prepend"`
	IndividualDigits bool   `json:"individual_digits"`
	AddPrefixSpace   bool   `json:"add_prefix_space"`
	UseRegex         *bool  `json:"use_regex"` // true if absent
	Replacement      string `json:"replacement"`
	PrependScheme    string `json:"prepend_scheme"`
	Split            *bool  `json:"split"` // true if absent
	SpecialTokens    map[string]struct {
		IDs []model.Token `json:"ids"`
	} `json:"special_tokens"`
}

// flatten returns the steps that do the work, in order.
func (s step) flatten() []step {
	switch s.Type {
	case "":
		return nil
	case "Sequence":
		var steps []step
		for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers, s.Processors) {
			steps = append(steps, inner.flatten()...)
		}
		return steps
	}
	return []step{s}
}

// addsTokens reports whether a post-processor puts a BOS or the like around a text.
func (s step) addsTokens() bool {
	return s.Type != "ByteLevel" && (s.Type != "TemplateProcessing" || len(s.SpecialTokens) > 0)
}

// setNormalizer takes on a normalizer, or names the part of it that this package lacks.
func (t *Tokenizer) setNormalizer(normalizer step) error {
	for _, s := range normalizer.flatten() {
		switch {
		case s.Type == "NFC":
			t.nfc = true
		case s.Type == "Prepend" && s.Prepend == spaceMark && t.leadingMark == markNever:
			t.leadingMark = markAlways
		case s.Type == "Replace" && s.Pattern.String == " " && s.Content == spaceMark:
			t.markSpaces = true
		default:
			return fmt.Errorf("normalizer %s", s.Type)
		}
	}
	if t.leadingMark != markNever && !t.markSpaces {
		return fmt.Errorf("normalizer Prepend without a Replace of spaces by %s", spaceMark)
	}
	return nil
}

// setPreTokenizer is like setNormalizer, and comes after it.
func (t *Tokenizer) setPreTokenizer(preTokenizer step) error {
	steps := preTokenizer.flatten()
	last := len(steps) - 1
	t.characters = last < 0 || steps[last].Type != "ByteLevel"

	var patterns []string
	for i, s := range steps {
		switch {
		case s.Type == "Digits" && s.IndividualDigits:
			patterns = append(patterns, `\p{N}`)
		case s.Type == "Digits":
			patterns = append(patterns, `\p{N}+`)
		case s.Type == "Split" && s.Pattern.Regex != "" && s.Behavior == "Isolated":
			patterns = append(patterns, s.Pattern.Regex)
		case s.Type == "Split" && s.Behavior == "Removed" && s.Invert && coversAllText(s.Pattern.Regex):
			patterns = append(patterns, s.Pattern.Regex)
		case s.Type == "Split" && s.Pattern.String == " " && !s.Invert && t.markSpaces:
			// No space is left to split at.
		case s.Type == "ByteLevel" && i == last && !s.AddPrefixSpace:
			if s.UseRegex == nil || *s.UseRegex {
				patterns = append(patterns, gpt2Pattern)
			}
		case s.Type == "Metaspace" && i == 0 && !t.markSpaces && s.Replacement == spaceMark && s.Split != nil && !*s.Split:
			t.markSpaces = true
			t.leadingMark = map[string]leadingMark{"always": markIfAbsent, "first": markFirstIfAbsent}[cmp.Or(s.PrependScheme, "always")]
		default:
			return fmt.Errorf("pre-tokenizer %s with these settings", s.Type)
		}
	}
	return t.setPatterns(patterns)
}

// coversAllText reports whether a pattern is known to leave no gaps between its matches.
func coversAllText(pattern string) bool {
	return pattern == qwen2Pattern || pattern == llama3Pattern || pattern == o200kPattern
}

func (t *Tokenizer) setPatterns(patterns []string) error {
	if slices.Equal(patterns, []string{`\p{N}`, gpt2Pattern}) {
		t.splits = []splitter{splitSmolLM}
		return nil
	}
	for _, pattern := range patterns {
		split, err := patternSplitter(pattern)
		if err != nil {
			return err
		}
		t.splits = append(t.splits, split)
	}
	return nil
}
