package main

// productWords writes a product whose dot adds two products of int16s to an int32. It
// ignores ahead unless it is for weights too.
func (t *target) productWords(name string, forWeights bool, dot rowDot) {
	t.function(name, "out, by, x, a *float32, n, rowStep, step int, ahead unsafe.Pointer", func(r []reg) {
		out, a := r[0], r[3]
		by := func(i int) vec { return t.input(t.vectors + 2 + i) }
		for i := range t.vectors {
			t.load(by(i), r[1], i*4*t.width)
		}
		for i := range t.rows * t.vectors {
			t.constant(vec(i), 0)
		}
		offsets := t.rowOffsets(r[1], r[5])
		t.walk(r[2], a, r[4], offsets, dot, func() {
			t.sum(a, a, r[6])
			if forWeights {
				t.fetchShare(r[7], 2)
			}
		})

		unit := t.input(0)
		t.eachOutput(func(acc vec, _ reg, offset int) {
			row, i := int(acc)/t.vectors, int(acc)%t.vectors
			if i == 0 {
				t.broadcast(unit, a, offsets[row])
			}
			t.toFloat(acc)
			t.apply(mul, acc, acc, by(i))
			t.apply(mul, acc, acc, unit)
			t.store(acc, out, offset)
		}, out)
	})
}

func (t *target) join() {
	t.function("join", "dst, low, high *float32, n int", func(r []reg) {
		const rounder, lowWord, low, high = 0, 1, 2, 3
		t.float(rounder, roundingBias)
		t.constant(lowWord, 0xffff)
		t.loop(r[3], nil, func() {
			for i, v := range []vec{low, high} {
				t.load(v, r[1+i], 0)
				t.apply(add, v, v, rounder)
			}
			t.packWords(low, high, lowWord)
			t.store(low, r[0], 0)
			for _, pointer := range r[:3] {
				t.advance(pointer, 4*t.width)
			}
		})
	})
}

func (t *target) weightWords() {
	t.function("weightWords", "dst *float32, src *uint16, by *float32, n int", func(r []reg) {
		const by, rounder, lowWord, highWord, pair, value, low, high = 0, 1, 2, 3, 4, 5, 6, 7
		t.broadcastAt(by, r[2], 0)
		t.float(rounder, roundingBias)
		t.constant(lowWord, 0xffff)
		t.constant(highWord, 0xffff0000)
		t.loop(r[3], nil, func() {
			t.load(pair, r[1], 0)
			t.shiftLeft(value, pair, 16)
			t.move(low, rounder)
			t.apply(fma, low, value, by)
			t.apply(and, value, pair, highWord)
			t.move(high, rounder)
			t.apply(fma, high, value, by)
			t.packWords(low, high, lowWord)
			t.store(low, r[0], 0)
			t.advance(r[0], 4*t.width)
			t.advance(r[1], 4*t.width)
		})
	})
}

// packWords puts the low 16 bits of high above those of low, in low.
func (t *target) packWords(low, high, lowWord vec) {
	t.apply(and, low, low, lowWord)
	t.shiftLeft(high, high, 16)
	t.apply(or, low, low, high)
}
