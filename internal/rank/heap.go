package rank

// queued is a case's gain as it was after some number of picks.
type queued struct {
	*Candidate
	gain  float64
	picks int
}

func (q *queued) precedes(other *queued) bool {
	return q.gain > other.gain || q.gain == other.gain && q.Index < other.Index
}

// gainHeap has the highest gain first, and then the lowest index. Through
// container/heap's interface it took half of a large pool's selection.
type gainHeap []queued

// arrange makes a heap of entries in any order.
func (h gainHeap) arrange() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

// sink moves an entry whose gain has fallen to its place.
func (h gainHeap) sink(i int) {
	entry := h[i]
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].precedes(&h[child]) {
			child++
		}
		if !h[child].precedes(&entry) {
			break
		}
		h[i] = h[child]
	}
	h[i] = entry
}

// withoutTop returns the heap less its first entry.
func (h gainHeap) withoutTop() gainHeap {
	last := len(h) - 1
	h[0] = h[last]
	if last > 0 {
		h[:last].sink(0)
	}
	return h[:last]
}

// with returns the heap and one more entry.
func (h gainHeap) with(entry queued) gainHeap {
	h = append(h, entry)
	for i := len(h) - 1; i > 0 && h[i].precedes(&h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
	return h
}
