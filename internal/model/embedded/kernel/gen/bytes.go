package main

// The layout of a block of 8-bit weights, in bytes, as the kernel package gives it.
const (
	quadBytes    = 32
	offsetsAt    = 0 * quadBytes
	stepsAt      = 1 * quadBytes
	biasesAt     = 2 * quadBytes
	headerBytes  = 3 * quadBytes
	prefetchLead = 2048
)

// byteDot is one way to add products of four bytes to 32-bit accumulators.
type byteDot struct {
	// unsigned says that 128 has been added to each byte of the inputs.
	unsigned bool
	// start, unless nil, sets up constants.
	start func()
	// row adds the inputs times one row's four weights to the row's outputs.
	row func(weights reg, row int)
}

// The registers of a product are its outputs, then its inputs, then spare ones.
func (t *target) output(row, i int) vec { return vec(row*t.vectors + i) }
func (t *target) input(i int) vec       { return vec(t.rows*t.vectors + i) }

func (t *target) productBytes(name string, dot byteDot) {
	t.function(name, "out, start, x *float32, a *byte, n int, step *float32", func(r []reg) {
		out, start, x, a, n, step, weights := r[0], r[1], r[2], r[3], r[4], r[5], reg(6)
		for i := range t.rows * t.vectors {
			if dot.unsigned {
				t.broadcastAt(vec(i), a, offsetsAt+4*(i/t.vectors))
			} else {
				t.constant(vec(i), 0)
			}
		}
		if dot.start != nil {
			dot.start()
		}
		t.clear(weights)
		t.sum(weights, weights, a)
		t.advance(weights, headerBytes)
		t.loop(n, []reg{x}, func() {
			t.loadInputs(x)
			for row := range t.rows {
				dot.row(weights, row)
			}
			t.prefetch(weights, prefetchLead)
			t.advance(weights, quadBytes)
		})

		t.loadInputs(step)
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

func (t *target) loadInputs(base reg) {
	for i := range t.vectors {
		t.load(t.input(i), base, i*4*t.width)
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
	t.function("magnitude", "acc, x *float32, n int", func(r []reg) {
		const acc, x, unsigned = 0, 1, 2
		t.constant(unsigned, 0x7fffffff)
		t.load(acc, r[0], 0)
		t.loop(r[2], r[1:2], func() {
			t.load(x, r[1], 0)
			t.apply(and, x, x, unsigned)
			t.apply(greater, acc, acc, x)
		})
		t.store(acc, r[0], 0)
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
				if i == 0 {
					t.apply(and, packed, rounded, lowByte)
					continue
				}
				t.apply(and, rounded, rounded, lowByte)
				t.shiftLeft(rounded, rounded, 8*i)
				t.apply(or, packed, packed, rounded)
			}
			t.store(packed, r[0], 0)
			t.advance(r[1], 4*vecBytes)
		})
		t.store(sum, r[4], 0)
	})
}
