// Package kernel holds the vector code of the embedded scorer.
//
// A Vec holds one feature of 32 tokens, so every operation works lane by lane:
// there is no sum across a register, weights are broadcast straight from the
// model's file, and a token's result does not depend on its neighbours.
package kernel

import (
	"math"
	"unsafe"
)

//go:generate go run ./gen

// Lanes is the number of tokens that are computed together.
const Lanes = 32

// Vec is one feature of each of Lanes tokens.
type Vec [Lanes]float32

// Filled returns a Vec with one value in every lane.
func Filled(value float32) (v Vec) {
	for lane := range v {
		v[lane] = value
	}
	return v
}

// Set is the kernels of one instruction set.
//
// Unless a field says otherwise, its pointers are to one lane of the first of n
// Vecs, n is at least 1, and it covers width lanes from there.
type Set struct {
	Name string
	// FastBytes says that 8-bit products are the fastest that the set has.
	FastBytes bool

	width, blockRows, blockLanes int

	// product covers blockRows Vecs of out and blockLanes lanes:
	// out[r] = start[r] + Σ x[k]·a[r·rowStep + k·step], with steps in bytes. Meanwhile
	// it prefetches its share of a block of n columns of bfloat16, from ahead.
	product func(out, start, x, a *float32, n, rowStep, step int, ahead unsafe.Pointer)
	// productPairs is product for bfloat16 rows and the output of pair. Only some
	// sets have the two.
	productPairs func(out, start, x *float32, a *uint16, n, rowStep int, ahead unsafe.Pointer)
	// pair rounds x[2i] and x[2i+1] to bfloat16, as the halves of dst[i], in
	// every lane.
	pair func(dst, x *float32, n int)
	// widen converts n·width consecutive bfloat16 values.
	widen func(dst *float32, src *uint16, n int)
	// sumSquares and maximum fold each x[i] into acc, in every lane.
	sumSquares, maximum func(acc, x *float32, n int)
	// add is dst[i] += x[i].
	add func(dst, x *float32, n int)
	// scale is dst[i] = x[i]·by·weights[i], for consecutive scalar weights.
	scale func(dst, x, by, weights *float32, n int)
	// rotate turns each point (a[i], b[i]) by its angle.
	rotate func(a, b, cos, sin *float32, n int)
	// expSum is x[i] = exp(x[i]-shift), each added to sum. It is exactly zero
	// at -88 and below.
	expSum func(sum, x, shift *float32, n int)
	// swiGLU is gate[i] = silu(gate[i])·up[i].
	swiGLU func(gate, up *float32, n int)

	// productBytes is product for a block of Weights.Bytes, from one of its rows
	// on, and the output of narrow: out[r] = start[r] + bias[r] + step·step[r]·Σ x[k]·a[r][k].
	// With groups, it prefetches its share of a block from lead bytes on.
	productBytes func(out, start, x *float32, a *byte, n int, step *float32, lead int)
	// zeroByte is how productBytes wants a zero of x written: 0, or 128 where it
	// takes unsigned bytes.
	zeroByte float32
	// smooth is x[i] = (x[i]-mean[i])·gain[i], for consecutive scalar means and gains.
	smooth func(x, mean, gain *float32, n int)
	// hadamard transforms x[i], x[i+n], ... x[i+7n] for each i, and so multiplies
	// their norm by √8. stride is n Vecs in bytes.
	hadamard func(x *float32, n, stride int)
	// magnitude folds the largest |x[i]| into acc, in every lane.
	magnitude func(acc, x *float32, n int)
	// narrow packs the low bytes of x[4i]·by+rounder to x[4i+3]·by+rounder into
	// dst[i], and adds the bits of all four to sum, as integers.
	narrow func(dst, x, by, rounder, sum *float32, n int)
	// narrowGroups is nil unless productBytes takes grouped weights, and counts n
	// in groupColumns. It packs that many Vecs into nine of dst, n times. A group's
	// multiplier is its least step times by, rounded up. Its square is added to squares.
	narrowGroups func(dst, x, by, squares *float32, n int)
	// largestGroup comes with it, and folds each group's sum of squares into acc.
	largestGroup func(acc, x *float32, n int)

	// productWords is product for pairs of int16s, with a float32 after each row:
	// out[r] = by·a[r·rowStep + n·step]·Σ x[k]·a[r·rowStep + k·step]. Only some sets
	// have it and join. With weightWords, it prefetches its share of 2n columns.
	productWords func(out, by, x, a *float32, n, rowStep, step int, ahead unsafe.Pointer)
	// join rounds n·width consecutive values of low and of high, as the halves of dst's.
	join func(dst, low, high *float32, n int)
	// weightWords rounds 2n·width consecutive bfloat16 values, times a scalar, to int16s.
	// Only some of those sets have it.
	weightWords func(dst *float32, src *uint16, by *float32, n int)
}

// Available returns the sets that this CPU can run, fastest first. The last is
// plain Go.
func Available() []Set { return append(native(), plain()) }

// RMSNorm divides each token of x by its root mean square, and weights it.
func (s *Set) RMSNorm(dst, x []Vec, weights []float32, epsilon float32) {
	var by Vec
	s.sumSquares(&by[0], &x[0][0], len(x))
	for lane, sum := range by {
		by[lane] = float32(1 / math.Sqrt(float64(sum/float32(len(x))+epsilon)))
	}
	s.Scale(dst, x, &by, weights)
}

// Scale sets dst[i] to x[i]·by·weights[i].
func (s *Set) Scale(dst, x []Vec, by *Vec, weights []float32) {
	_, _ = dst[len(x)-1], weights[len(x)-1]
	for lane := 0; lane < Lanes; lane += s.width {
		s.scale(&dst[0][lane], &x[0][lane], &by[lane], &weights[0], len(x))
	}
}

// Add adds x to dst.
func (s *Set) Add(dst, x []Vec) {
	_ = dst[len(x)-1]
	for lane := 0; lane < Lanes; lane += s.width {
		s.add(&dst[0][lane], &x[0][lane], len(x))
	}
}

// Rotate applies rotary positions to one head, pairing its two halves.
func (s *Set) Rotate(head, cos, sin []Vec) {
	half := len(head) / 2
	_, _ = cos[half-1], sin[half-1]
	for lane := 0; lane < Lanes; lane += s.width {
		s.rotate(&head[0][lane], &head[half][lane], &cos[0][lane], &sin[0][lane], half)
	}
}

// SwiGLU replaces gate by silu(gate)·up.
func (s *Set) SwiGLU(gate, up []Vec) {
	_ = up[len(gate)-1]
	for lane := 0; lane < Lanes; lane += s.width {
		s.swiGLU(&gate[0][lane], &up[0][lane], len(gate))
	}
}

// Exponentiate replaces x by exp(x-peak), where peak is each token's maximum,
// and stores their sum. It is the common part of softmax and log-sum-exp.
func (s *Set) Exponentiate(x []Vec, peak, sum *Vec) {
	*peak, *sum = x[0], Vec{}
	s.maximum(&peak[0], &x[0][0], len(x))
	for lane := 0; lane < Lanes; lane += s.width {
		s.expSum(&sum[lane], &x[0][lane], &peak[lane], len(x))
	}
}
