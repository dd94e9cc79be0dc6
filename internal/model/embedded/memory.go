package embedded

import "exemplar/internal/model/embedded/kernel"

// memory holds one layer's keys and values for a number of tokens. It has a plane
// for each head of keys, and then for each head of values, so that attention reads
// straight through it. A plane has a row of headSize for each token.
type memory struct {
	planes   [][]float32
	headSize int
}

func newMemory(c *config, tokens int) *memory {
	m := &memory{planes: make([][]float32, 2*c.KVHeads), headSize: c.HeadSize}
	for i := range m.planes {
		// The block of slack is for products that run past the end.
		m.planes[i] = make([]float32, (tokens+kernel.Block)*c.HeadSize)
	}
	return m
}

// from returns a plane from one token's row on.
func (m *memory) from(plane, token int) []float32 { return m.planes[plane][token*m.headSize:] }

// store writes each lane of x, which has a head for each plane, as the row of
// its token, counted from start. A block of x stays in the first-level cache meanwhile.
func (m *memory) store(x []kernel.Vec, tokens []int, start int) {
	for first := 0; first < len(x); first += kernel.Block {
		from := (*[kernel.Block]kernel.Vec)(x[first:])
		plane := m.planes[first/m.headSize][first%m.headSize:]
		for lane, token := range tokens {
			to := (*[kernel.Block]float32)(plane[(token-start)*m.headSize:])
			to[0], to[1], to[2], to[3] = from[0][lane], from[1][lane], from[2][lane], from[3][lane]
			to[4], to[5], to[6], to[7] = from[4][lane], from[5][lane], from[6][lane], from[7][lane]
		}
	}
}

// carry copies the added tokens of other after the first kept tokens of m.
func (m *memory) carry(kept int, other *memory, added []span) {
	for _, s := range added {
		for plane := range m.planes {
			copy(m.from(plane, kept), other.from(plane, s.first)[:s.length*m.headSize])
		}
		kept += s.length
	}
}
