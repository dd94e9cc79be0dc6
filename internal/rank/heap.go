package rank

// queued is a case's gain as it was after some number of picks.
type queued struct {
	*Candidate
	gain  float64
	picks int
}

// gainHeap has the highest gain first, and then the lowest index.
type gainHeap []queued

func (h gainHeap) Len() int      { return len(h) }
func (h gainHeap) Swap(i, k int) { h[i], h[k] = h[k], h[i] }
func (h gainHeap) Less(i, k int) bool {
	return h[i].gain > h[k].gain || h[i].gain == h[k].gain && h[i].Index < h[k].Index
}
func (h *gainHeap) Push(x any) { *h = append(*h, x.(queued)) }
func (h *gainHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
