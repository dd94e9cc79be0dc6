package main

// The layout of a block of 8-bit weights, in bytes, as the kernel package gives it.
const (
	quadBytes   = 32
	offsetsAt   = 0 * quadBytes
	stepsAt     = 1 * quadBytes
	biasesAt    = 2 * quadBytes
	headerBytes = 3 * quadBytes
)

const (
	// prefetchLead is about half a microsecond of the fastest product. Less leaves
	// a model that outgrows the caches waiting for memory.
	prefetchLead = 8192
	cacheLine    = 64
)

// byteDot adds the products of some inputs and weights to the outputs, and moves
// both pointers past them. It may prefetch its share of the next block from ahead.
type byteDot func(x, weights, ahead reg)

// eachQuad is the byteDot of an instruction that takes four bytes to 32 bits. row
// adds the loaded inputs times one row's four weights to the row's outputs.
func (t *target) eachQuad(row func(weights reg, row int)) byteDot {
	return func(x, weights, _ reg) {
		t.loadInputs(x, 0)
		for i := range t.rows {
			row(weights, i)
		}
		t.advance(x, vecBytes)
		t.stream(weights, quadBytes)
	}
}

// stream moves on through weights that come from memory, and asks for those ahead.
func (t *target) stream(weights reg, step int) {
	for line := 0; line < step; line += cacheLine {
		t.prefetch(weights, prefetchLead+line)
	}
	t.advance(weights, step)
}

// The registers of a product are its outputs, then its inputs, then spare ones.
func (t *target) output(row, i int) vec { return vec(row*t.vectors + i) }
func (t *target) input(i int) vec       { return vec(t.rows*t.vectors + i) }

func (t *target) productBytes(name string, dot byteDot) {
	t.function(name, "out, start, x *float32, a *byte, n int, step *float32, lead int", func(r []reg) {
		out, start, x, a, n, step, ahead, weights := r[0], r[1], r[2], r[3], r[4], r[5], r[6], reg(7)
		for i := range t.rows * t.vectors {
			t.broadcastAt(vec(i), a, offsetsAt+4*(i/t.vectors))
		}
		t.clear(weights)
		t.sum(weights, weights, a)
		t.advance(weights, headerBytes)
		t.sum(ahead, ahead, weights)
		t.loop(n, nil, func() { dot(x, weights, ahead) })

		t.loadInputs(step, 0)
		rowStep, bias, total := t.input(t.vectors), t.input(t.vectors+1), t.input(t.vectors+2)
		t.eachOutput(func(acc vec, _ reg, offset int) {
			row, i := int(acc)/t.vectors, int(acc)%t.vectors
			if i == 0 {
				t.broadcastAt(rowStep, a, stepsAt+4*row)
				t.broadcastAt(bias, a, biasesAt+4*row)
			}
			t.toFloat(acc)
			t.apply(mul, acc, acc, t.input(i))
			t.load(total, start, offset)
			t.apply(add, total, total, bias)
			t.apply(fma, total, acc, rowStep)
			t.store(total, out, offset)
		}, out)
	})
}

func (t *target) loadInputs(base reg, offset int) {
	for i := range t.vectors {
		t.load(t.input(i), base, offset+i*4*t.width)
	}
}

// quantizers writes the kernels that bring activations and weights to 8 bits.
func (t *target) quantizers() {
	t.function("smooth", "x, mean, gain *float32, n int", func(r []reg) {
		const x, mean, gain, offset = 0, 1, 2, 4
		t.clear(offset)
		t.loop(r[3], r[:1], func() {
			t.load(x, r[0], 0)
			t.broadcast(mean, r[1], offset)
			t.broadcast(gain, r[2], offset)
			t.apply(sub, x, x, mean)
			t.apply(mul, x, x, gain)
			t.store(x, r[0], 0)
			t.advance(offset, 4)
		})
	})
	t.hadamard()
	const unsigned = reductionSpare
	t.reduction("magnitude", func() { t.constant(unsigned, 0x7fffffff) }, func(acc, x vec) {
		t.apply(and, x, x, unsigned)
		t.apply(greater, acc, acc, x)
	})
	t.narrow()
}

func (t *target) hadamard() {
	t.function("hadamard", "x *float32, n, stride int", func(r []reg) {
		places := []reg{r[0]}
		for i := 1; i < 8; i++ {
			places = append(places, reg(2+i))
			t.sum(places[i], places[i-1], r[2])
		}
		t.loop(r[1], places, func() {
			// Each sum goes to the free register, and frees the one that it read.
			values, free := [8]vec{0, 1, 2, 3, 4, 5, 6, 7}, vec(8)
			for i, place := range places {
				t.load(values[i], place, 0)
			}
			for distance := 1; distance < len(values); distance *= 2 {
				for i := range values {
					if i&distance == 0 {
						a, b := values[i], values[i+distance]
						t.apply(add, free, a, b)
						t.apply(sub, b, a, b)
						values[i], free = free, a
					}
				}
			}
			for i, place := range places {
				t.store(values[i], place, 0)
			}
		})
	})
}

func (t *target) narrow() {
	t.function("narrow", "dst, x, by, rounder, sum *float32, n int", func(r []reg) {
		const by, rounder, sum, lowByte, x, rounded, packed = 0, 1, 2, 3, 4, 5, 6
		t.load(by, r[2], 0)
		t.load(rounder, r[3], 0)
		t.load(sum, r[4], 0)
		t.constant(lowByte, 0xff)
		t.loop(r[5], r[:1], func() {
			for i := range 4 {
				t.load(x, r[1], i*vecBytes)
				t.move(rounded, rounder)
				t.apply(fma, rounded, x, by)
				t.apply(addInt, sum, sum, rounded)
				t.packByte(packed, rounded, lowByte, i)
			}
			t.store(packed, r[0], 0)
			t.advance(r[1], 4*vecBytes)
		})
		t.store(sum, r[4], 0)
	})
}

// packByte makes the low byte of value, which it spoils, a byte of packed. Place 0
// comes first.
func (t *target) packByte(packed, value, lowByte vec, place int) {
	if place == 0 {
		t.apply(and, packed, value, lowByte)
		return
	}
	t.apply(and, value, value, lowByte)
	t.shiftLeft(value, value, 8*place)
	t.apply(or, packed, packed, value)
}
