package syntax

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"time"

	"exemplar/internal/model/turns"
)

// Grammar selects a parser.
type Grammar int

// The grammars. TSX reads JavaScript too; TypeScript alone has <T>x casts.
const (
	Python Grammar = iota
	TypeScript
	TSX
	Rust
	Java
	Go
)

const (
	// MaxBytes is the size of the largest text that is parsed.
	MaxBytes = 4 << 20
	// MaxDepth bounds the depth of a tree, and so of all recursion over it.
	MaxDepth = 1000

	// A parse gets baseTime and timePerByte, which is some 50 times what sound
	// code needs. Recovery from errors can otherwise take quadratic time.
	baseTime    = 2 * time.Second
	timePerByte = 10 * time.Microsecond
)

// The reasons for refusing a text. Each completes a sentence about a file.
var (
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	ErrTooDeep  = errors.New("it is nested too deeply to read")
	ErrTooSlow  = errors.New("it takes too long to parse")
	ErrBinary   = errors.New("it is not text")
)

// Parser parses texts, with at most one at work for each processor and tenant, so
// that no tenant waits for another's. It is safe for concurrent use.
type Parser struct {
	places   sync.Map // a chan struct{} for each turns.Party
	grammars [Go]func() *grammar
}

// NewParser returns a Parser. It loads a grammar when that is first used.
func NewParser() *Parser {
	return &Parser{grammars: lazyGrammars()}
}

// Parse returns the tree of a text. A syntax error is no failure: the nodes
// around it are marked as Broken.
func (p *Parser) Parse(ctx context.Context, grammar Grammar, text string) (*Tree, error) {
	if len(text) > MaxBytes {
		return nil, ErrTooLarge
	}
	if strings.IndexByte(text, 0) >= 0 {
		return nil, ErrBinary
	}
	if grammar == Python && indentsTooDeeply(text) {
		return nil, ErrTooDeep
	}
	if err := announce(ctx, text); err != nil {
		return nil, err
	}
	own, _ := p.places.LoadOrStore(turns.PartyOf(ctx), make(chan struct{}, runtime.GOMAXPROCS(0)))
	places := own.(chan struct{})
	select {
	case places <- struct{}{}:
		defer func() { <-places }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithTimeoutCause(ctx, baseTime+time.Duration(len(text))*timePerByte, ErrTooSlow)
	defer cancel()
	parse := parseGo
	if grammar != Go {
		parse = func(text string) (*Tree, error) { return p.grammars[grammar]().parse(ctx, text) }
		if tree := inHalves(places, text, parse); tree != nil {
			return tree, nil
		}
	}
	tree, err := parse(text)
	if err != nil || !tree.Root.Broken {
		return tree, err
	}
	return mend(tree, text, parse)
}

// maxIndentWidths keeps the state of Python's scanner, which has two bytes for
// each open block, well inside the 1,024 bytes that tree-sitter gives it.
const maxIndentWidths = 300

// indentsTooDeeply reports whether a text has so many widths of indentation that
// its blocks could overflow the scanner's state.
func indentsTooDeeply(text string) bool {
	widths := map[int]bool{}
	// The scanner adds the indentation of a continued line to the first one's.
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t\f\r"))]
		indent = indent[strings.LastIndexAny(indent, "\f\r")+1:]
		widths[len(indent)+(tabWidth-1)*strings.Count(indent, "\t")] = true
	}
	return len(widths) > maxIndentWidths
}

const tabWidth = 8
