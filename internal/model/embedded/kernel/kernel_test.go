package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type inputs struct{ *rand.Rand }

func (in inputs) vecs(n int, spread float64) []Vec {
	x := NewVecs(n)
	for i := range x {
		copy(x[i][:], in.floats(Lanes, spread))
	}
	return x
}

// floats are exact in bfloat16, so that every set multiplies the same values.
func (in inputs) floats(n int, spread float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = Float32(uint16(math.Float32bits(float32(in.NormFloat64()*spread)) >> 16))
	}
	return values
}

func (in inputs) weights(rows, columns int) *Weights {
	w := &Weights{Columns: columns}
	for _, value := range in.floats(rows*columns, 1) {
		w.Data = append(w.Data, uint16(math.Float32bits(value)>>16))
	}
	return w
}

func (in inputs) quantized(m *Multiplier, rows, columns int) *Weights {
	w := in.weights(rows, columns)
	w.Smoothing = Smoothing{Mean: in.floats(columns, 0.05), Gain: make([]float32, columns)}
	for i := range columns {
		w.Smoothing.Gain[i] = 1 + in.Float32()
	}
	w.Bytes = make([]byte, m.ByteSize(w))
	m.Quantize(w, 0, rows)
	return w
}

// withBytes returns the sets whose 8-bit products this CPU can run.
func withBytes() []Set {
	return append(slices.DeleteFunc(native(), func(s Set) bool { return !s.FastBytes }), plain())
}

func TestBytesStayCloseToFullProducts(t *testing.T) {
	for _, set := range withBytes() {
		for _, columns := range []int{72, 576, 1536} {
			m, in := NewMultiplier(&set), inputs{rand.New(rand.NewPCG(1, 1))}
			w, x := in.quantized(m, 5*Block, columns), in.vecs(columns, 1)
			for i := range x {
				x[i][0] = w.Smoothing.Mean[i] // leaves nothing to round
			}
			want, got := NewVecs(w.Rows()), NewVecs(w.Rows())
			m.Project(want, w, 0, new(m.Prepare(slices.Clone(x), w, Full)), false)
			m.Project(got, w, 0, new(m.Prepare(x, w, Byte)), false)
			for row := range want {
				require.InDeltaSlice(t, want[row][:], got[row][:], 0.06*math.Sqrt(float64(columns)), set.Name)
			}
		}
	}
}

func TestWordWeightsStayCloseToFullProducts(t *testing.T) {
	for _, set := range slices.DeleteFunc(Available(), func(s Set) bool { return !s.HasWordWeights() }) {
		for _, columns := range []int{64, 72, 576, 8192} {
			m, in := NewMultiplier(&set), inputs{rand.New(rand.NewPCG(1, 1))}
			w, x := in.quantized(m, 6*Block, columns), in.vecs(columns, 1)
			clear(w.Data[Block*columns:][:2*columns])
			w.Row(Block)[3] = 0xbf80 // all of the norm in one word
			m.Quantize(w, 0, w.Rows())
			for i, weight := range w.Row(2 * Block) {
				x[i][0], x[i][1] = 0, Float32(weight) // nothing, and the largest possible sum
			}
			full, words := m.Prepare(slices.Clone(x), w, Full), m.Prepare(x, w, Word)
			require.Equal(t, columns != 72, words.precision == Word)
			want, got := NewVecs(5*Block), NewVecs(5*Block)
			for _, accumulate := range []bool{false, true} {
				m.Project(want, w, Block, &full, accumulate)
				m.Project(got, w, Block, &words, accumulate)
				for row := range want {
					require.InDeltaSlice(t, want[row][:], got[row][:], 2e-4*float64(columns), "%s, %d columns", set.Name, columns)
				}
			}
		}
	}
}

func TestWordsStayCloseToFullProducts(t *testing.T) {
	const size = 64
	ones := slices.Repeat([]float32{1}, size)
	for _, set := range slices.DeleteFunc(Available(), func(s Set) bool { return !s.HasWords() }) {
		in := inputs{rand.New(rand.NewPCG(1, 1))}
		queries := in.vecs(size, 3)
		for i := range queries {
			queries[i][0], queries[i][1] = 0, 0
		}
		queries[5][1] = -24 // all of the norm in one word
		// The keys are the queries, so the largest possible product is among them.
		rows := func(x []Vec) (a []float32) {
			for lane := range Lanes {
				for i := range x {
					a = append(a, x[i][lane])
				}
			}
			return a
		}
		want, got := NewVecs(Lanes), NewVecs(Lanes)
		NewMultiplier(&set).Product(want, rows(queries), size, 1, queries, false)
		unit := set.Normalize(queries, ones)
		words := set.Words(queries)
		queries[len(words)] = unit
		set.ProductWords(got, rows(queries), size, 1, words, &unit)
		for row := range want {
			require.InDeltaSlice(t, want[row][:], got[row][:], 0.04, set.Name)
		}
	}
}

func TestKernelsMatchPlainGo(t *testing.T) {
	kernels := map[string]func(m *Multiplier, in inputs, n int) []Vec{
		"Project": func(m *Multiplier, in inputs, n int) []Vec {
			out := in.vecs(3*Block, 1)
			m.Project(out, in.weights(4*Block, Block*n), Block, new(m.Prepare(in.vecs(Block*n, 0.1), nil, Half)), n%2 == 0)
			return out
		},
		"Project in 8 bits": func(m *Multiplier, in inputs, n int) []Vec {
			out, w := in.vecs(5*Block, 1), in.quantized(m, 6*Block, Block*n)
			m.Project(out, w, Block, new(m.Prepare(in.vecs(Block*n, 0.1), w, Byte)), n%2 == 0)
			return out
		},
		"Product": func(m *Multiplier, in inputs, n int) []Vec {
			out, a := in.vecs(4*Block, 1), in.floats(100*100, 1)
			m.Product(out[:2*Block], a, 100, 1, in.vecs(n, 1), false)
			m.Product(out[Block:], a, 1, 100, in.vecs(n, 1), true)
			return out
		},
		"RMSNorm": func(m *Multiplier, in inputs, n int) []Vec {
			out := NewVecs(n + 1)
			m.RMSNorm(out, in.vecs(n, 50), in.floats(n, 1), 1e-5)
			return out
		},
		"Add": func(m *Multiplier, in inputs, n int) []Vec {
			out := in.vecs(n+1, 1)
			m.Add(out, in.vecs(n, 1))
			return out
		},
		"Rotate": func(m *Multiplier, in inputs, n int) []Vec {
			out := in.vecs(2*n+1, 1)
			m.Rotate(out[:2*n], in.vecs(n, 1), in.vecs(n, 1))
			return out
		},
		"SwiGLU": func(m *Multiplier, in inputs, n int) []Vec {
			out := in.vecs(n+1, float64(4*n))
			m.SwiGLU(out[:n], in.vecs(n, 1))
			return out
		},
		"Exponentiate": func(m *Multiplier, in inputs, n int) []Vec {
			out := in.vecs(n+2, float64(n))
			m.Exponentiate(out[:n], &out[n], &out[n+1])
			return out
		},
	}
	twin := plain()
	for _, set := range native() {
		for name, run := range kernels {
			t.Run(set.Name+"/"+name, func(t *testing.T) {
				if name == "Project in 8 bits" && (!set.FastBytes || set.narrowGroups != nil) {
					return // the CPU lacks the instruction, or TestGroupsNeverOverflow covers it
				}
				for _, n := range []int{1, 2, 7, 32, 64, 73} {
					want := run(NewMultiplier(&twin), inputs{rand.New(rand.NewPCG(1, uint64(n)))}, n)
					got := run(NewMultiplier(&set), inputs{rand.New(rand.NewPCG(1, uint64(n)))}, n)
					for i := range want {
						for lane, value := range want[i] {
							require.InDelta(t, value, got[i][lane], 2e-5*(1+math.Abs(float64(value))), "n=%d, row %d, lane %d", n, i, lane)
						}
					}
				}
			})
		}
	}
}

func TestMaskedScoresWeighNothing(t *testing.T) {
	for _, set := range Available() {
		x := NewVecs(2)
		copy(x[1][:], slices.Repeat([]float32{-1e30}, Lanes))
		var peak, sum Vec
		set.Exponentiate(x, &peak, &sum)
		require.Equal(t, Vec{}, x[1], set.Name)
		require.Equal(t, slices.Repeat([]float32{1}, Lanes), sum[:], set.Name)
	}
}

func TestOperandsAreRoundedToNearest(t *testing.T) {
	for _, set := range Available() {
		x, out := NewVecs(Block), NewVecs(Block)
		x[0][0], x[1][1] = 1.0077, -1.0077 // just short of 1 + 2^-7
		w := &Weights{Data: slices.Repeat([]uint16{0x3f80}, Block*Block), Columns: Block}
		m := NewMultiplier(&set)
		m.Project(out, w, 0, new(m.Prepare(x, w, Half)), false)
		require.InDeltaSlice(t, []float32{1.0077, -1.0077}, out[0][:2], 0.001, set.Name)
	}
}

func BenchmarkProject(b *testing.B) {
	const rows, columns = 1536, 576
	in := inputs{rand.New(rand.NewPCG(1, 1))}
	for _, set := range withBytes() {
		m, out := NewMultiplier(&set), NewVecs(rows)
		w := in.quantized(m, rows, columns)
		for name, precision := range map[string]Precision{"half": Half, "byte": Byte} {
			x := m.Prepare(in.vecs(columns, 1), w, precision)
			b.Run(set.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					m.Project(out, w, 0, &x, false)
				}
				b.ReportMetric(2*rows*columns*Lanes*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
			})
		}
	}
}
