package kernel

import (
	"math"
	"unsafe"
)

// plain returns the kernels in Go. They serve CPUs that have no others, and
// are what tests hold the assembly to.
func plain() Set {
	return Set{
		Name: "Go", width: Lanes, blockRows: 1, blockLanes: Lanes,
		product: func(out, start, x, a *float32, n, _, step int) {
			sum, row := *vec(start), unsafe.Slice(a, (n-1)*step/4+1)
			for k := range n {
				element, input := row[k*step/4], &vecs(x, n)[k]
				for lane := range sum {
					sum[lane] += element * input[lane]
				}
			}
			*vec(out) = sum
		},
		widen: func(dst *float32, src *uint16, n int) {
			wide := unsafe.Slice(dst, n*Lanes)
			for i, value := range unsafe.Slice(src, n*Lanes) {
				wide[i] = Float32(value)
			}
		},
		sumSquares: func(acc, x *float32, n int) {
			for i, value := range flat(x, n) {
				vec(acc)[i%Lanes] += value * value
			}
		},
		maximum: func(acc, x *float32, n int) {
			for i, value := range flat(x, n) {
				vec(acc)[i%Lanes] = max(vec(acc)[i%Lanes], value)
			}
		},
		add: func(dst, x *float32, n int) {
			for i, value := range flat(x, n) {
				flat(dst, n)[i] += value
			}
		},
		scale: func(dst, x, by, weights *float32, n int) {
			for i, value := range flat(x, n) {
				flat(dst, n)[i] = value * vec(by)[i%Lanes] * unsafe.Slice(weights, n)[i/Lanes]
			}
		},
		rotate: func(a, b, cos, sin *float32, n int) {
			as, bs, sines := flat(a, n), flat(b, n), flat(sin, n)
			for i, cosine := range flat(cos, n) {
				as[i], bs[i] = as[i]*cosine-bs[i]*sines[i], bs[i]*cosine+as[i]*sines[i]
			}
		},
		expSum: func(sum, x, shift *float32, n int) {
			values := flat(x, n)
			for i := range values {
				values[i] = exp(values[i] - vec(shift)[i%Lanes])
				vec(sum)[i%Lanes] += values[i]
			}
		},
		swiGLU: func(gate, up *float32, n int) {
			gates := flat(gate, n)
			for i, value := range flat(up, n) {
				gates[i] = gates[i] / (1 + exp(-gates[i])) * value
			}
		},
	}
}

func exp(x float32) float32 {
	if x <= -88 {
		return 0
	}
	return float32(math.Exp(float64(x)))
}

func vec(p *float32) *Vec              { return (*Vec)(unsafe.Pointer(p)) }
func vecs(p *float32, n int) []Vec     { return unsafe.Slice(vec(p), n) }
func flat(p *float32, n int) []float32 { return unsafe.Slice(p, n*Lanes) }
