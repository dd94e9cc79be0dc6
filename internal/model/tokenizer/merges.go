package tokenizer

import (
	"math/bits"

	"exemplar/internal/model"
)

// merge joins a pair of tokens. A lower rank is applied first.
type merge struct {
	rank uint32
	into model.Token
}

// mergeTable finds the merge of a pair of tokens. It reads one line of the
// processor's cache for most pairs, where a map reads three.
type mergeTable []mergeSlot

type mergeSlot struct {
	// pair is zero in an empty slot.
	pair uint64
	merge
}

// newMergeTable has room for n merges.
func newMergeTable(n int) mergeTable { return make(mergeTable, 2<<bits.Len(uint(n))) }

func (t mergeTable) set(left, right model.Token, m merge) {
	*t.slotOf(left, right) = mergeSlot{pair(left, right), m}
}

func (t mergeTable) get(left, right model.Token) (merge, bool) {
	slot := t.slotOf(left, right)
	return slot.merge, slot.pair != 0
}

// slotOf returns the slot that holds a pair, or the empty one where it would go.
func (t mergeTable) slotOf(left, right model.Token) *mergeSlot {
	const golden = 0x9e3779b97f4a7c15 // spreads a pair over the top bits
	key, mask := pair(left, right), uint64(len(t)-1)
	for at := key * golden >> bits.LeadingZeros64(mask); ; at = (at + 1) & mask {
		if slot := &t[at]; slot.pair == key || slot.pair == 0 {
			return slot
		}
	}
}

func pair(left, right model.Token) uint64 { return uint64(uint32(left)+1)<<32 | uint64(uint32(right)) }
