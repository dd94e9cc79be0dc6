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
		product: func(out, start, x, a *float32, n, _, step int, _ unsafe.Pointer) {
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
		productBytes: productBytesPlain, smooth: smoothPlain, hadamard: hadamardPlain, magnitude: magnitudePlain, narrow: narrowPlain,
		productWords: productWordsPlain, join: joinPlain, weightWords: weightWordsPlain,
	}
}

func productBytesPlain(out, start, x *float32, a *byte, n int, step *float32, _ int) {
	quad := func(i int) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(a), i*quadBytes) }
	rowStep, bias := *(*float32)(quad(stepQuad)), *(*float32)(quad(biasQuad))
	for lane := range Lanes {
		var sum int32
		for k := range n {
			inputs := (*[4]int8)(unsafe.Pointer(&vecs(x, n)[k][lane]))
			for i, weight := range (*[4]int8)(quad(headerQuads + k)) {
				sum += int32(weight) * int32(inputs[i])
			}
		}
		vec(out)[lane] = vec(start)[lane] + bias + float32(sum)*vec(step)[lane]*rowStep
	}
}

func smoothPlain(x, mean, gain *float32, n int) {
	for i, value := range flat(x, n) {
		flat(x, n)[i] = (value - unsafe.Slice(mean, n)[i/Lanes]) * unsafe.Slice(gain, n)[i/Lanes]
	}
}

func hadamardPlain(x *float32, n, _ int) {
	values := flat(x, radix*n)
	for distance := n * Lanes; distance < len(values); distance *= 2 {
		for i := range values {
			if i/distance%2 == 0 {
				a, b := values[i], values[i+distance]
				values[i], values[i+distance] = a+b, a-b
			}
		}
	}
}

func magnitudePlain(acc, x *float32, n int) {
	for i, value := range flat(x, n) {
		vec(acc)[i%Lanes] = max(vec(acc)[i%Lanes], value, -value)
	}
}

func narrowPlain(dst, x, by, rounder, sum *float32, n int) {
	for i := range n {
		for lane := range Lanes {
			var packed uint32
			for j := range 4 {
				value := vecs(x, 4*n)[4*i+j][lane]
				bits := math.Float32bits(float32(math.FMA(float64(value), float64(vec(by)[lane]), float64(vec(rounder)[lane]))))
				packed |= bits & 0xff << (8 * j)
				vec(sum).bits()[lane] += bits
			}
			vecs(dst, n)[i].bits()[lane] = packed
		}
	}
}

func productWordsPlain(out, by, x, a *float32, n, _, step int, _ unsafe.Pointer) {
	row := unsafe.Slice(a, n*step/4+1)
	for lane := range Lanes {
		var sum int32
		for k := range n {
			inputs, elements := vecs(x, n)[k].bits()[lane], math.Float32bits(row[k*step/4])
			sum += int32(int16(inputs))*int32(int16(elements)) + int32(int16(inputs>>16))*int32(int16(elements>>16))
		}
		vec(out)[lane] = float32(sum) * vec(by)[lane] * row[n*step/4]
	}
}

func joinPlain(dst, low, high *float32, n int) {
	word := func(value float32) uint32 { return math.Float32bits(value+rounder) & 0xffff }
	for i, value := range flat(low, n) {
		flat(dst, n)[i] = math.Float32frombits(word(value) | word(flat(high, n)[i])<<16)
	}
}

func weightWordsPlain(dst *float32, src *uint16, by *float32, n int) {
	words := unsafe.Slice((*int16)(unsafe.Pointer(dst)), 2*n*Lanes)
	for i, value := range unsafe.Slice(src, len(words)) {
		words[i] = int16(math.RoundToEven(float64(Float32(value)) * float64(*by)))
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
