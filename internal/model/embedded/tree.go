package embedded

import (
	"cmp"
	"slices"

	"exemplar/internal/model"
)

// tree holds sequences with their shared prefixes merged.
type tree struct {
	// rows are the tokens to run through the model, in depth-first order, so
	// that every row comes after its ancestors.
	rows []row
	// ends holds the last row of each sequence.
	ends []int32
	// depth is the length of the longest sequence.
	depth int
}

type row struct {
	token model.Token
	// depth is the token's position. A root's parent is -1.
	depth, parent int32
}

// newTree takes sequences that are not empty.
func newTree(seqs [][]model.Token) *tree {
	order := make([]int, len(seqs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(seqs[a], seqs[b]) })

	t := &tree{ends: make([]int32, len(seqs))}
	path := []int32{-1} // the root's parent, then the rows of the last sequence
	for _, i := range order {
		seq, shared := seqs[i], 0
		for shared < min(len(seq), len(path)-1) && t.rows[path[shared+1]].token == seq[shared] {
			shared++
		}
		path = path[:shared+1]
		for depth := shared; depth < len(seq); depth++ {
			t.rows = append(t.rows, row{seq[depth], int32(depth), path[depth]})
			path = append(path, int32(len(t.rows)-1))
		}
		t.ends[i], t.depth = path[len(seq)], max(t.depth, len(seq))
	}
	return t
}

// query asks for the logprob of a token after a row.
type query struct {
	row   int32
	token model.Token
}

func (q query) compare(other query) int {
	return cmp.Or(cmp.Compare(q.row, other.row), cmp.Compare(q.token, other.token))
}

// eachQuery visits what a sequence asks for, last token first, where the tree's
// i-th sequence is all of its tokens but the last.
func (t *tree) eachQuery(i int, seq model.Sequence, visit func(position int, q query)) {
	r := t.ends[i]
	for position := len(seq.Tokens) - 1; position >= seq.From; position-- {
		if !seq.Skips(position) {
			visit(position, query{r, seq.Tokens[position]})
		}
		r = t.rows[r].parent
	}
}

// queries returns all that the sequences ask for, sorted and once each.
func (t *tree) queries(seqs []model.Sequence) []query {
	var queries []query
	// Most rows have one child, so this keeps out nearly every repeat.
	last := slices.Repeat([]model.Token{-1}, len(t.rows))
	for i, seq := range seqs {
		t.eachQuery(i, seq, func(_ int, q query) {
			if last[q.row] != q.token {
				last[q.row] = q.token
				queries = append(queries, q)
			}
		})
	}
	slices.SortFunc(queries, query.compare)
	return slices.Compact(queries)
}
