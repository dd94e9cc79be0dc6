package main

// arm64 is NEON. R16 is its scratch register.
type arm64 struct{ *file }

func (m arm64) argument(r reg, name string, offset int) {
	m.emit("MOVD %s+%d(FP), R%d", name, offset, r)
}
func (m arm64) clear(r reg)             { m.emit("MOVD ZR, R%d", r) }
func (m arm64) sum(dst, a, b reg)       { m.emit("ADD R%d, R%d, R%d", b, a, dst) }
func (m arm64) advance(r reg, step int) { m.emit("ADD $%d, R%d", step, r) }
func (m arm64) leave()                  { m.emit("RET") }

func (m arm64) repeatWhile(r reg, label string) {
	m.emit("SUB $1, R%d", r)
	m.emit("CBNZ R%d, %s", r, label)
}

func (m arm64) load(v vec, base reg, offset int)  { m.emit("FMOVQ %d(R%d), F%d", offset, base, v) }
func (m arm64) store(v vec, base reg, offset int) { m.emit("FMOVQ F%d, %d(R%d)", v, offset, base) }

func (m arm64) loadWide(v vec, base reg) {
	m.emit("FMOVD (R%d), F%d", base, v)
	m.emit("VUXTL V%d.H4, V%[1]d.S4", v)
	m.shiftLeft(v, v, 16)
}

func (m arm64) broadcast(v vec, base, index reg) {
	m.sum(16, base, index)
	m.emit("VLD1R (R16), [V%d.S4]", v)
}

func (m arm64) broadcastAt(v vec, base reg, offset int) {
	m.emit("ADD $%d, R%d, R16", offset, base)
	m.emit("VLD1R (R16), [V%d.S4]", v)
}

func (m arm64) prefetch(base reg, offset int) { m.emit("PRFM %d(R%d), PLDL2KEEP", offset, base) }

func (m arm64) toFloat(v vec) {
	m.emit("WORD $0x%08x // SCVTF V%d.S4, V%[2]d.S4", 0x4e21d800|v<<5|v, v)
}

func (m arm64) constant(v vec, bits uint32) {
	m.emit("MOVW $0x%08x, R16", bits)
	m.emit("VDUP R16, V%d.S4", v)
}

func (m arm64) move(dst, src vec) { m.emit("VMOV V%d.B16, V%d.B16", src, dst) }

// apply encodes the instruction itself: Go's assembler has few of these.
func (m arm64) apply(o op, dst, a, b vec) {
	in := [...]struct {
		name string
		code vec
	}{
		add: {"FADD", 0x4e20d400}, sub: {"FSUB", 0x4ea0d400}, mul: {"FMUL", 0x6e20dc00}, div: {"FDIV", 0x6e20fc00},
		greater: {"FMAX", 0x4e20f400}, lesser: {"FMIN", 0x4ea0f400}, fma: {"FMLA", 0x4e20cc00},
		and: {"AND", 0x4e201c00}, or: {"ORR", 0x4ea01c00}, addInt: {"ADD", 0x4ea08400},
	}[o]
	m.emit("WORD $0x%08x // %s V%d.S4, V%d.S4, V%d.S4", in.code|b<<16|a<<5|dst, in.name, b, a, dst)
}

func (m arm64) shiftLeft(dst, src vec, bits int) {
	m.emit("VSHL $%d, V%d.S4, V%d.S4", bits, src, dst)
}

// neonDot is SDOT by element, which picks a row's weights out of a register
// that holds four rows'.
func (t *target) neonDot(weights reg, row int) {
	w, element := t.input(t.vectors), vec(row)
	if row == 0 {
		t.load(w, weights, 0)
	}
	for i := range t.vectors {
		acc, x := t.output(row, i), t.input(i)
		code := 0x4f80e000 | element&1<<21 | w<<16 | element>>1<<11 | x<<5 | acc
		t.emit("WORD $0x%08x // SDOT V%d.B4[%d], V%d.B16, V%d.S4", code, w, row, x, acc)
	}
}
