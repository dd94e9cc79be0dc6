package syntax

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"exemplar/internal/model/turns"
)

// chunkBytes is how much text the parser is handed at a time. The bindings keep
// a copy of every chunk until the parse ends, so a large one costs much memory
// each time the parser steps back.
const chunkBytes = 4096

// grammar is a tree-sitter language with its names, read once to spare a call
// into C for each node.
type grammar struct {
	language *sitter.Language
	kinds    []kind
	roles    []string
}

type kind struct {
	name                        string
	named, comment, punctuation bool
	// leaf is true for a kind that is known to have no children, so none need be asked for.
	leaf bool
}

func lazyGrammars() [Go]func() *grammar {
	lazy := func(load func() unsafe.Pointer) func() *grammar {
		return sync.OnceValue(func() *grammar { return newGrammar(sitter.NewLanguage(load())) })
	}
	return [Go]func() *grammar{
		Python:     lazy(python.Language),
		TypeScript: lazy(typescript.LanguageTypescript),
		TSX:        lazy(typescript.LanguageTSX),
		Rust:       lazy(rust.Language),
		Java:       lazy(java.Language),
	}
}

func newGrammar(language *sitter.Language) *grammar {
	g := &grammar{language: language}
	for id := range uint16(language.NodeKindCount()) {
		name := language.NodeKindForId(id)
		comment := strings.HasSuffix(name, "comment") || name == "line_continuation"
		punctuation := slices.Contains([]string{"(", ")", "[", "]", "{", "}", ",", ";"}, name)
		leaf := slices.Contains([]string{"identifier", "property_identifier", "integer", "number", "string_start", "string_end", "string_fragment"}, name)
		g.kinds = append(g.kinds, kind{name: name, named: language.NodeKindIsNamed(id), comment: comment, punctuation: punctuation, leaf: leaf})
	}
	for id := range uint16(language.FieldCount()) + 1 {
		g.roles = append(g.roles, language.FieldNameForId(id))
	}
	return g
}

func (g *grammar) parse(ctx context.Context, text string) (*Tree, error) {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.language); err != nil {
		return nil, fmt.Errorf("load grammar: %w", err)
	}
	data := []byte(text)
	// The end of the text stops a parse that is out of time. The bindings' own
	// progress callback is not used, because they never release it.
	read := func(offset int, _ sitter.Point) []byte {
		if offset >= len(data) || turns.Yield(ctx) != nil {
			return nil
		}
		return data[offset:min(offset+chunkBytes, len(data))]
	}
	parsed := parser.ParseWithOptions(read, nil, nil)
	if parsed == nil {
		return nil, ErrTooSlow
	}
	// Freeing a large tree takes a tenth as long as making it, and nothing waits for it.
	defer func() { go parsed.Close() }()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	root := parsed.RootNode()
	c := copier{ctx: ctx, grammar: g, text: text, cursor: root.Walk()}
	defer c.cursor.Close()
	c.copy(0, root.HasError())
	if c.tooDeep {
		return nil, ErrTooDeep
	}
	return &Tree{Root: c.pending[0], Comments: c.comments}, nil
}

// Nodes are allocated in batches, of no more than a short text is likely to need.
const (
	nodeBatch    = 256
	bytesPerNode = 4
)

// copier copies a tree out of C.
type copier struct {
	*grammar
	ctx    context.Context
	text   string
	cursor *sitter.TreeCursor
	// pending holds the finished nodes whose parents are not finished.
	pending  []*Node
	comments []*Node
	// spare holds nodes that were allocated together and are not used yet.
	spare   []Node
	tooDeep bool
}

// copy adds the node at the cursor to pending. Only a node whose parent is
// broken need be asked whether it is.
func (c *copier) copy(depth int, parentBroken bool) {
	if depth > MaxDepth {
		c.tooDeep = true
		return
	}
	at := c.cursor.Node()
	kind := kind{name: ErrorKind, named: true}
	if id := int(at.KindId()); id < len(c.kinds) {
		kind = c.kinds[id]
	}
	if kind.punctuation && !parentBroken {
		return // punctuation has no role worth a call into C
	}
	role := c.roles[c.cursor.FieldId()]
	if !kind.named && role == "" {
		return
	}
	start, end := int(at.StartByte()), min(int(at.EndByte()), len(c.text))
	start = min(start, end)
	if len(c.spare) == 0 {
		_ = turns.Yield(c.ctx) // a copy is short, so it is always finished
		c.spare = make([]Node, min(nodeBatch, 1+len(c.text)/bytesPerNode))
	}
	node := &c.spare[0]
	c.spare = c.spare[1:]
	*node = Node{Kind: kind.name, Role: role, Text: c.text[start:end], Start: start, Broken: parentBroken && at.HasError()}
	if kind.comment {
		c.comments = append(c.comments, node)
		return
	}
	if !kind.leaf && c.cursor.GotoFirstChild() {
		first := len(c.pending)
		for more := true; more && !c.tooDeep; more = c.cursor.GotoNextSibling() {
			c.copy(depth+1, node.Broken)
		}
		c.cursor.GotoParent()
		node.Children = append(node.Children, c.pending[first:]...)
		c.pending = c.pending[:first]
	}
	c.pending = append(c.pending, node)
}
