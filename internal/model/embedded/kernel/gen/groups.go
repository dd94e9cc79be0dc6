package main

// These kernels are for AVX2 without VNNI. The kernel package's groups.go gives
// the layout of their weights, and says why no sum overflows.
const (
	groupQuads     = 8
	groupsInQuad   = 2
	groupBytes     = (groupQuads + 1) * quadBytes
	multiplierBits = 7
	pairLimit      = 127
	weightNorm     = 160
)

// groupDot sums a group's products in 16 bits, and only then widens them. The
// outputs leave registers for the sums of two rows at a time.
func (t *target) groupDot(x, weights, ahead reg) {
	const rows = 2
	m := t.machine.(amd64)
	w := t.input(t.vectors)
	sum := func(row, i int) vec { return t.input(t.vectors + 2 + row%rows*t.vectors + i) }
	for first := 0; first < t.rows; first += rows {
		for quad := range groupQuads {
			t.loadInputs(x, quad*vecBytes)
			for row := first; row < first+rows; row++ {
				t.broadcastAt(w, weights, quad*quadBytes+4*row)
				if quad > 0 {
					t.multiplyThenAdd("VPMADDUBSW", "VPADDW", sum(row, 0), w)
					continue
				}
				for i := range t.vectors {
					m.instruction("VPMADDUBSW", sum(row, i), t.input(i), w)
				}
			}
		}
		for row := first; row < first+rows; row++ {
			tag, multiplier := w, t.input(t.vectors+1)
			t.broadcastAt(tag, weights, groupQuads*quadBytes+4*row)
			t.emit("VPAND multiplierMask<>(SB), %s, %s", m.v(tag), m.v(multiplier))
			for i := range t.vectors {
				m.instruction("VPSUBW", sum(row, i), sum(row, i), tag)
				m.instruction("VPMADDWD", sum(row, i), sum(row, i), multiplier)
				t.apply(addInt, t.output(row, i), t.output(row, i), sum(row, i))
			}
		}
	}
	t.advance(x, groupQuads*vecBytes)
	t.advance(weights, groupBytes)
	// Four calls cover a block. If each asked for all of the next, Zen 3 would be slower.
	const share = groupBytes / 4
	t.prefetch(ahead, 0)
	t.prefetch(ahead, share/2)
	t.advance(ahead, share)
}

func (t *target) groupKernels() {
	for offset := 0; offset < 4*t.width; offset += 2 {
		t.emit("DATA multiplierMask<>+%d(SB)/2, $%d", offset, 1<<multiplierBits-1)
	}
	t.emit("GLOBL multiplierMask<>(SB), RODATA|NOPTR, $%d", 4*t.width)
	t.productBytes("productGroups", t.groupDot)
	t.narrowGroups()
	t.largestGroup()
}

func (t *target) narrowGroups() {
	t.function("narrowGroups", "dst, x, by, squares *float32, n int", func(r []reg) {
		const squares, rounder, lowByte, multiplier, value, packed, scales = 0, 1, 2, 3, 4, 5, 6
		const tags, spare = scales + groupsInQuad, scales + 2*groupsInQuad
		t.load(squares, r[3], 0)
		t.float(rounder, roundingBias)
		t.constant(lowByte, 0xff)
		t.loop(r[4], nil, func() {
			for group := range groupsInQuad {
				scale, tag := scales+vec(group), tags+vec(group)
				t.groupSize(multiplier, r[1], group, spare)
				t.load(scale, r[2], 0)
				t.float(tag, 0.501) // rounds up, and never to zero
				t.apply(fma, tag, multiplier, scale)
				t.apply(add, tag, tag, rounder)
				t.apply(sub, multiplier, tag, rounder)
				t.apply(fma, squares, multiplier, multiplier)
				t.apply(div, scale, scale, multiplier)
			}
			for quad := range groupQuads {
				for place := range 4 {
					scale, tag := scales+vec(place/2), tags+vec(place/2)
					t.load(spare, r[1], (4*quad+place)*vecBytes)
					t.move(value, rounder)
					t.apply(fma, value, spare, scale)
					t.shiftLeft(spare, value, multiplierBits)
					t.apply(addInt, tag, tag, spare)
					t.packByte(packed, value, lowByte, place)
				}
				t.store(packed, r[0], quad*vecBytes)
			}
			t.constant(value, 0xffff)
			t.packWords(tags, tags+1, value)
			t.store(tags, r[0], groupQuads*vecBytes)
			t.advance(r[0], (groupQuads+1)*vecBytes)
			t.advance(r[1], 4*groupQuads*vecBytes)
		})
		t.store(squares, r[3], 0)
	})
}

// groupSize finds the least step at which a group of weights keeps its limits. It
// uses four registers from spare on.
func (t *target) groupSize(size vec, x reg, group int, spare vec) {
	// Magnitudes are compared by their squares.
	squares, pair := spare, spare+1
	t.float(size, 0)
	t.groupSquares(squares, x, group, spare+2, func(first, second vec) {
		t.apply(add, pair, first, second)
		for _, v := range []vec{first, second, pair} {
			t.apply(mul, v, v, v)
			t.apply(greater, size, size, v)
		}
	})
	t.float(pair, 1.0/(pairLimit*pairLimit))
	t.apply(mul, size, size, pair)
	t.float(pair, 1.0/(weightNorm*weightNorm))
	t.apply(mul, squares, squares, pair)
	t.apply(greater, size, size, squares)
	t.emit("VSQRTPS %s, %[1]s", t.machine.(amd64).v(size))
}

// groupSquares sums the squares of a group, and shows each pair to visit, which may
// spoil it. It uses two registers from spare on.
func (t *target) groupSquares(squares vec, x reg, group int, spare vec, visit func(first, second vec)) {
	t.float(squares, 0)
	for quad := range groupQuads {
		for i := range 2 {
			value := spare + vec(i)
			t.load(value, x, (4*quad+2*group+i)*vecBytes)
			t.apply(fma, squares, value, value)
		}
		visit(spare, spare+1)
	}
}

func (t *target) largestGroup() {
	t.function("largestGroup", "acc, x *float32, n int", func(r []reg) {
		const acc, squares, spare = 0, 1, 2
		t.load(acc, r[0], 0)
		t.loop(r[2], nil, func() {
			for group := range groupsInQuad {
				t.groupSquares(squares, r[1], group, spare, func(_, _ vec) {})
				t.apply(greater, acc, acc, squares)
			}
			t.advance(r[1], 4*groupQuads*vecBytes)
		})
		t.store(acc, r[0], 0)
	})
}
