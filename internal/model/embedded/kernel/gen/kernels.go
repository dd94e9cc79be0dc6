package main

import (
	"fmt"
	"math"
	"strings"
)

const (
	// lanes and vecBytes are the length and the size of a kernel.Vec.
	lanes, vecBytes = 32, 128
	// roundingBias, added to a small number, leaves the nearest integer in the low bits.
	roundingBias = 3 << 22
)

// kernels writes every float32 kernel, and the function that returns their Set.
// The Set's fields say what each one computes.
func (t *target) kernels() {
	t.function("product", "out, start, x, a *float32, n, rowStep, step int, ahead unsafe.Pointer", func(r []reg) {
		t.product(r[0], r[1], r[2], r[3], r[4], r[5], func(acc, x, a vec) { t.apply(fma, acc, x, a) }, func() {
			t.sum(r[3], r[3], r[6])
			t.fetchShare(r[7], 1)
		})
	})
	t.function("widen", "dst *float32, src *uint16, n int", func(r []reg) {
		t.loop(r[2], nil, func() {
			t.loadWide(0, r[1])
			t.store(0, r[0], 0)
			t.advance(r[0], 4*t.width)
			t.advance(r[1], 2*t.width)
		})
	})
	t.reduction("sumSquares", func() {}, func(acc, x vec) { t.apply(fma, acc, x, x) })
	t.reduction("maximum", func() {}, func(acc, x vec) { t.apply(greater, acc, acc, x) })
	t.function("add", "dst, x *float32, n int", func(r []reg) {
		t.loop(r[2], r[:2], func() {
			t.load(0, r[0], 0)
			t.load(1, r[1], 0)
			t.apply(add, 0, 0, 1)
			t.store(0, r[0], 0)
		})
	})
	t.function("scale", "dst, x, by, weights *float32, n int", func(r []reg) {
		const by, x, weight, offset = 0, 1, 2, 5
		t.load(by, r[2], 0)
		t.clear(offset)
		t.loop(r[4], r[:2], func() {
			t.load(x, r[1], 0)
			t.broadcast(weight, r[3], offset)
			t.apply(mul, x, x, by)
			t.apply(mul, x, x, weight)
			t.store(x, r[0], 0)
			t.advance(offset, 4)
		})
	})
	t.function("rotate", "a, b, cos, sin *float32, n int", func(r []reg) {
		const a, b, cos, sin, turned, part = 0, 1, 2, 3, 4, 5
		t.loop(r[4], r[:4], func() {
			for i := range 4 {
				t.load(vec(i), r[i], 0)
			}
			t.apply(mul, turned, a, cos)
			t.apply(mul, part, b, sin)
			t.apply(sub, turned, turned, part)
			t.store(turned, r[0], 0)
			t.apply(mul, turned, b, cos)
			t.apply(fma, turned, a, sin)
			t.store(turned, r[1], 0)
		})
	})
	t.exponentials()
	t.quantizers()
	fmt.Fprintf(&t.decls, "\nfunc set%s() Set {\nreturn Set{\nName: %[1]q, width: %d, blockRows: %d, blockLanes: %d,\n%s,\n}\n}\n",
		t.name, t.width, t.rows, t.vectors*t.width, strings.Join(t.fields, ",\n"))
}

// product adds to a block of outputs, which it keeps in registers meanwhile.
func (t *target) product(out, start, x, a, n, rowStep reg, accumulate func(acc, x, a vec), next func()) {
	t.eachOutput(t.load, start)
	t.walk(x, a, n, t.rowOffsets(start, rowStep), t.eachVector(accumulate), next)
	t.eachOutput(t.store, out)
}

// fetchShare asks for as many bfloat16 weights ahead as a product uses up in some columns.
func (t *target) fetchShare(ahead reg, columns int) {
	t.prefetch(ahead, 0)
	t.advance(ahead, 2*columns*t.rows*t.vectors*t.width/lanes)
}

// rowOffsets returns registers that hold each row's multiple of rowStep. It takes
// free, and those after the eighth.
func (t *target) rowOffsets(free, rowStep reg) []reg {
	offsets := []reg{free, rowStep}
	t.clear(free)
	for row := 2; row < t.rows; row++ {
		offsets = append(offsets, reg(6+row))
		t.sum(offsets[row], offsets[row-1], rowStep)
	}
	return offsets
}

// rowDot adds the loaded inputs times a broadcast element, which it may spoil, to a row's outputs.
type rowDot func(row int, element vec)

// eachVector is the rowDot of an instruction that multiplies and adds.
func (t *target) eachVector(accumulate func(acc, x, a vec)) rowDot {
	return func(row int, element vec) {
		for i := range t.vectors {
			accumulate(t.output(row, i), t.input(i), element)
		}
	}
}

// walk goes along a product's inner dimension: x is loaded, and each row's
// element of a is broadcast.
func (t *target) walk(x, a, n reg, offsets []reg, dot rowDot, next func()) {
	element := t.input(t.vectors)
	t.loop(n, []reg{x}, func() {
		t.loadInputs(x, 0)
		for row, offset := range offsets {
			t.broadcast(element, a, offset)
			dot(row, element)
		}
		next()
	})
}

// eachOutput visits the accumulators of a product, with their places in memory.
func (t *target) eachOutput(do func(v vec, base reg, offset int), base reg) {
	for i := range t.rows * t.vectors {
		do(vec(i), base, i/t.vectors*vecBytes+i%t.vectors*4*t.width)
	}
}

// reductionSpare is a register that a reduction leaves to its caller.
const reductionSpare vec = 15

// reduction takes all the lanes at once, so that no fold waits for the last one.
func (t *target) reduction(name string, prepare func(), fold func(acc, x vec)) {
	t.function(name, "acc, x *float32, n int", func(r []reg) {
		const x = reductionSpare - 1
		each := func(do func(acc vec, base reg, offset int), base reg) {
			for i := range lanes / t.width {
				do(vec(i), base, 4*i*t.width)
			}
		}
		prepare()
		each(t.load, r[0])
		t.loop(r[2], r[1:2], func() {
			each(func(acc vec, base reg, offset int) {
				t.load(x, base, offset)
				fold(acc, x)
			}, r[1])
		})
		each(t.store, r[0])
	})
}

// The registers of exp. Those from spare on are the caller's.
const (
	expX vec = iota
	expPower
	expEven
	expOdd
	expFloor
	expLog2E
	expRounder
	expMinusLn2
	expOne
	expTerms // 1/2! to 1/5!
	spare    = expTerms + 4
)

func (t *target) float(v vec, value float32) { t.constant(v, math.Float32bits(value)) }

func (t *target) prepareExp() {
	// Adding expRounder leaves a whole number, plus the exponent's bias, in the
	// low bits of the mantissa.
	for i, value := range []float32{-88, math.Log2E, roundingBias + 127, -math.Ln2, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120} {
		t.float(expFloor+vec(i), value)
	}
}

// exp replaces expX, which is at most 88, by 2^n times a series in the
// remainder x - n ln 2. At -88 and below the power's bits are all zero, so the
// result is exactly zero.
func (t *target) exp() {
	t.apply(greater, expX, expX, expFloor)
	t.move(expPower, expRounder)
	t.apply(fma, expPower, expX, expLog2E)
	t.apply(sub, expEven, expPower, expRounder)
	t.apply(fma, expX, expEven, expMinusLn2)
	t.shiftLeft(expPower, expPower, 23)

	series := expTerms + 3
	for i, term := range []vec{expTerms + 2, expTerms + 1, expTerms, expOne, expOne} {
		next := expEven + vec(i%2)
		t.move(next, term)
		t.apply(fma, next, series, expX)
		series = next
	}
	t.apply(mul, expX, series, expPower)
}

func (t *target) exponentials() {
	t.function("expSum", "sum, x, shift *float32, n int", func(r []reg) {
		const sum, shift = spare, spare + 1
		t.prepareExp()
		t.load(sum, r[0], 0)
		t.load(shift, r[2], 0)
		t.loop(r[3], r[1:2], func() {
			t.load(expX, r[1], 0)
			t.apply(sub, expX, expX, shift)
			t.exp()
			t.store(expX, r[1], 0)
			t.apply(add, sum, sum, expX)
		})
		t.store(sum, r[0], 0)
	})
	t.function("swiGLU", "gate, up *float32, n int", func(r []reg) {
		const gate, zero, ceiling = spare, spare + 1, spare + 2
		t.prepareExp()
		t.float(zero, 0)
		t.float(ceiling, 60)
		t.loop(r[2], r[:2], func() {
			t.load(gate, r[0], 0)
			t.apply(sub, expX, zero, gate)
			t.apply(lesser, expX, expX, ceiling)
			t.exp()
			t.apply(add, expX, expX, expOne)
			t.apply(div, gate, gate, expX)
			t.load(expX, r[1], 0)
			t.apply(mul, gate, gate, expX)
			t.store(gate, r[0], 0)
		})
	})
}
