package syntax

import (
	"regexp"
	"sync"
)

// minHalvedBytes is the size from which a text is worth parsing in two halves at once.
const minHalvedBytes = 32 << 10

// topLevelStart matches where a top-level definition is likely to start: at the
// margin, after an empty line.
var topLevelStart = regexp.MustCompile(`\n\n[@a-z]`)

// inHalves parses a large text on two processors, if a second is free, and else
// returns nil. It does so too unless both halves are sound, which they are not if
// the cut fell inside anything.
func inHalves(places chan struct{}, text string, parse func(string) (*Tree, error)) *Tree {
	if len(text) < minHalvedBytes {
		return nil
	}
	found := topLevelStart.FindStringIndex(text[len(text)/2 : len(text)*3/4])
	if found == nil {
		return nil
	}
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	default:
		return nil
	}
	cut := len(text)/2 + found[1] - 1
	var second *Tree
	var other sync.WaitGroup
	other.Go(func() { second, _ = parse(text[cut:]) })
	first, _ := parse(text[:cut])
	other.Wait()
	if first == nil || second == nil || first.Root.Broken || second.Root.Broken {
		return nil
	}
	second.Root.Shift(cut)
	for _, comment := range second.Comments {
		comment.Shift(cut)
	}
	first.Root.Text = text[first.Root.Start:second.Root.End()]
	first.Root.Children = append(first.Root.Children, second.Root.Children...)
	first.Comments = append(first.Comments, second.Comments...)
	return first
}
