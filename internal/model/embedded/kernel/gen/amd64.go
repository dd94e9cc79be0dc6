package main

import (
	"fmt"
	"strings"
)

// amd64 is AVX2 where its registers are "Y", and AVX-512 where they are "Z".
type amd64 struct {
	*file
	bank string
}

func (amd64) r(r reg) string {
	return strings.Fields("AX BX CX DX SI DI R8 R9 R10 R11 R12 R13 R14 R15")[r]
}

func (m amd64) v(v vec) string { return fmt.Sprint(m.bank, int(v)) }

func (m amd64) argument(r reg, name string, offset int) {
	m.emit("MOVQ %s+%d(FP), %s", name, offset, m.r(r))
}
func (m amd64) clear(r reg)             { m.emit("XORQ %s, %[1]s", m.r(r)) }
func (m amd64) sum(dst, a, b reg)       { m.emit("LEAQ (%s)(%s*1), %s", m.r(a), m.r(b), m.r(dst)) }
func (m amd64) advance(r reg, step int) { m.emit("ADDQ $%d, %s", step, m.r(r)) }

func (m amd64) repeatWhile(r reg, label string) {
	m.emit("DECQ %s", m.r(r))
	m.emit("JNZ %s", label)
}

func (m amd64) leave() {
	m.emit("VZEROUPPER")
	m.emit("RET")
}

func (m amd64) load(v vec, base reg, offset int) {
	m.emit("VMOVUPS %d(%s), %s", offset, m.r(base), m.v(v))
}

func (m amd64) store(v vec, base reg, offset int) {
	m.emit("VMOVUPS %s, %d(%s)", m.v(v), offset, m.r(base))
}

func (m amd64) loadWide(v vec, base reg) {
	m.emit("VPMOVZXWD (%s), %s", m.r(base), m.v(v))
	m.shiftLeft(v, v, 16)
}

func (m amd64) broadcast(v vec, base, index reg) {
	m.emit("VBROADCASTSS (%s)(%s*1), %s", m.r(base), m.r(index), m.v(v))
}

func (m amd64) broadcastAt(v vec, base reg, offset int) {
	m.emit("VBROADCASTSS %d(%s), %s", offset, m.r(base), m.v(v))
}

func (m amd64) prefetch(base reg, offset int) { m.emit("PREFETCHT1 %d(%s)", offset, m.r(base)) }
func (m amd64) toFloat(v vec)                 { m.emit("VCVTDQ2PS %s, %[1]s", m.v(v)) }

func (m amd64) constant(v vec, bits uint32) {
	if bits == 0 {
		m.instruction(map[string]string{"Y": "VPXOR", "Z": "VPXORD"}[m.bank], v, v, v)
		return
	}
	m.emit("MOVL $0x%08x, R13", bits)
	m.emit("VMOVD R13, X%d", v)
	m.emit("VBROADCASTSS X%d, %s", v, m.v(v))
}

func (m amd64) move(dst, src vec) { m.emit("VMOVAPS %s, %s", m.v(src), m.v(dst)) }

func (m amd64) apply(o op, dst, a, b vec) {
	names := [...]string{
		add: "VADDPS", sub: "VSUBPS", mul: "VMULPS", div: "VDIVPS", greater: "VMAXPS", lesser: "VMINPS", fma: "VFMADD231PS",
		and: "VPAND", or: "VPOR", addInt: "VPADDD",
	}
	if m.bank == "Z" {
		names[and], names[or] = "VPANDD", "VPORD"
	}
	m.instruction(names[o], dst, a, b)
}

func (m amd64) instruction(name string, dst, a, b vec) {
	m.emit("%s %s, %s, %s", name, m.v(b), m.v(a), m.v(dst))
}

func (m amd64) shiftLeft(dst, src vec, bits int) {
	m.emit("VPSLLD $%d, %s, %s", bits, m.v(src), m.v(dst))
}

// dotPairs is VDPBF16PS, which Go's assembler lacks: EVEX.512.F3.0F38.W0 52 /r.
// The prefix holds the registers' high bits, inverted.
func (m amd64) dotPairs(acc, a, b vec) {
	not := func(v vec, bit int) int { return int(^v >> bit & 1) }
	p0 := not(acc, 3)<<7 | not(b, 4)<<6 | not(b, 3)<<5 | not(acc, 4)<<4 | 0b10
	p1 := int(^a&15)<<3 | 0b110
	p2 := 0x40 | not(a, 4)<<3
	modRM := 0xc0 | int(acc&7)<<3 | int(b&7)
	m.emit("LONG $0x%02x%02x%02x62; WORD $0x%02x52 // VDPBF16PS %s, %s, %s", p2, p1, p0, modRM, m.v(b), m.v(a), m.v(acc))
}

// bfloat16Kernels writes the kernels that need AVX512_BF16.
func (t *target) bfloat16Kernels() {
	m := t.machine.(amd64)
	t.function("productPairs", "out, start, x *float32, a *uint16, n, rowStep int, ahead unsafe.Pointer", func(r []reg) {
		t.product(r[0], r[1], r[2], r[3], r[4], r[5], m.dotPairs, func() {
			t.advance(r[3], 4)
			// Weights stream from memory, so fetch the next block's at the rate
			// that this one's are used.
			t.prefetch(r[6], 0)
			t.advance(r[6], 4*t.rows)
		})
	})
	t.function("pair", "dst, x *float32, n int", func(r []reg) {
		const half, high, even, odd = 0, 1, 2, 3
		t.constant(half, 0x8000)
		t.constant(high, 0xffff0000)
		t.loop(r[2], []reg{r[0], r[1], r[1]}, func() {
			for offset := 0; offset < vecBytes; offset += 4 * t.width {
				t.emit("VPADDD %d(%s), %s, %s", offset, m.r(r[1]), m.v(half), m.v(even))
				t.emit("VPADDD %d(%s), %s, %s", offset+vecBytes, m.r(r[1]), m.v(half), m.v(odd))
				t.emit("VPSRLD $16, %s, %[1]s", m.v(even))
				t.emit("VPTERNLOGD $0xf8, %s, %s, %s // even |= odd & high", m.v(high), m.v(odd), m.v(even))
				t.store(even, r[0], offset)
			}
		})
	})
}

// vnniKernels writes the integer products that need AVX512_VNNI or AVX-VNNI.
func (t *target) vnniKernels() {
	m := t.machine.(amd64)
	t.productBytes("productBytesVNNI", t.eachQuad(func(weights reg, row int) {
		w := t.input(t.vectors)
		t.broadcastAt(w, weights, 4*row)
		for i := range t.vectors {
			m.vnni("VPDPBUSD", 0x50, t.output(row, i), t.input(i), w)
		}
	}))
	t.productWords("productWordsVNNI", false, t.eachVector(func(acc, x, a vec) { m.vnni("VPDPWSSD", 0x52, acc, x, a) }))
}

// vnni writes a dot product. Go's assembler has only AVX-512's encoding of them, so
// AVX-VNNI's is written out: VEX.256.66.0F38.W0 opcode /r.
func (m amd64) vnni(name string, opcode int, acc, a, b vec) {
	if m.bank == "Z" {
		m.instruction(name, acc, a, b)
		return
	}
	p0 := int(^acc>>3&1)<<7 | 1<<6 | int(^b>>3&1)<<5 | 0b10
	p1 := int(^a&15)<<3 | 0b101
	modRM := 0xc0 | int(acc&7)<<3 | int(b&7)
	m.emit("LONG $0x%02x%02x%02xc4; BYTE $0x%02x // %s %s, %s, %s", opcode, p1, p0, modRM, name, m.v(b), m.v(a), m.v(acc))
}

// wordDot is VPDPWSSD for AVX2 without VNNI.
func (t *target) wordDot(row int, element vec) {
	t.multiplyThenAdd("VPMADDWD", "VPADDD", t.output(row, 0), element)
}

// multiplyThenAdd adds the two loaded inputs times a, which it spoils, to the two
// registers from sums on. Zen 3 is faster when both products come before both additions.
func (t *target) multiplyThenAdd(multiply, add string, sums, a vec) {
	m := t.machine.(amd64)
	products := []vec{t.input(t.vectors + 1), a}
	for i, product := range products {
		m.instruction(multiply, product, t.input(i), a)
	}
	for i, product := range products {
		m.instruction(add, sums+vec(i), sums+vec(i), product)
	}
}
