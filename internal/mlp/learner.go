package mlp

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// The learning rate is the paper's. The rest are PyTorch's defaults, which the
// paper was built on.
const (
	learningRate = 1e-4
	adamBeta1    = 0.9
	adamBeta2    = 0.999
	adamEpsilon  = 1e-8
	normEpsilon  = 1e-5
	normMomentum = 0.1
)

// parameter is a tensor with its gradient and Adam's two moments.
type parameter struct{ value, grad, mean, square matrix }

func newParameter(rows, cols int, initial func() float32) *parameter {
	p := &parameter{newMatrix(rows, cols), newMatrix(rows, cols), newMatrix(rows, cols), newMatrix(rows, cols)}
	for i := range p.value.Data {
		p.value.Data[i] = initial()
	}
	return p
}

// block is a linear map, a batch norm and a ReLU. The map has no bias, since
// the norm would take it away again.
type block struct {
	weights, gain, shift *parameter
	// mean and variance are running estimates, for use after training.
	mean, variance []float32
	// The rest is what backward needs of the last batch.
	input, normed, output matrix
	invDeviation          []float32
}

// learner is a network in training.
type learner struct {
	blocks     []*block
	head, bias *parameter
	steps      int
}

func newLearner(sizes []int, rng *rand.Rand) *learner {
	constant := func(v float32) func() float32 { return func() float32 { return v } }
	l := &learner{}
	for i, out := range sizes[1 : len(sizes)-1] {
		bound := 1 / math.Sqrt(float64(sizes[i]))
		l.blocks = append(l.blocks, &block{
			weights: newParameter(sizes[i], out, func() float32 { return float32(bound * (2*rng.Float64() - 1)) }),
			gain:    newParameter(1, out, constant(1)),
			shift:   newParameter(1, out, constant(0)),
			mean:    make([]float32, out), variance: make([]float32, out), invDeviation: make([]float32, out),
		})
	}
	// A head of zeros starts at the mean label. A random one would start with
	// an opinion, which a weak signal takes many epochs to outweigh.
	l.head = newParameter(sizes[len(sizes)-2], 1, constant(0))
	l.bias = newParameter(1, 1, constant(0))
	return l
}

func (l *learner) parameters() []*parameter {
	all := []*parameter{l.head, l.bias}
	for _, b := range l.blocks {
		all = append(all, b.weights, b.gain, b.shift)
	}
	return all
}

// gradients sets every parameter's gradient of the batch's mean squared error.
func (l *learner) gradients(x matrix, labels []float32) {
	// The first batches are averaged evenly, so the estimates need no warm-up.
	momentum := max(normMomentum, 1/float32(l.steps+1))
	for _, b := range l.blocks {
		x = b.forward(x, momentum)
	}
	grad := newMatrix(x.Rows, 1)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, x, l.head.value, 0, grad)
	l.bias.grad.Data[0] = 0
	for i, label := range labels {
		grad.Data[i] = 2 * (grad.Data[i] + l.bias.value.Data[0] - label) / float32(len(labels))
		l.bias.grad.Data[0] += grad.Data[i]
	}
	blas32.Gemm(blas.Trans, blas.NoTrans, 1, x, grad, 0, l.head.grad)
	above := l.head
	for i := len(l.blocks) - 1; i >= 0; i-- {
		below := newMatrix(grad.Rows, above.value.Rows)
		blas32.Gemm(blas.NoTrans, blas.Trans, 1, grad, above.value, 0, below)
		l.blocks[i].backward(below)
		grad, above = below, l.blocks[i].weights
	}
}

func (b *block) forward(x matrix, momentum float32) matrix {
	width, n := len(b.mean), float32(x.Rows)
	b.input, b.normed, b.output = x, newMatrix(x.Rows, width), newMatrix(x.Rows, width)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, x, b.weights.value, 0, b.normed)
	z := b.normed.Data
	for j := range width {
		var mean, variance float32
		for i := j; i < len(z); i += width {
			mean += z[i]
		}
		mean /= n
		for i := j; i < len(z); i += width {
			variance += (z[i] - mean) * (z[i] - mean)
		}
		variance /= n
		b.mean[j] += momentum * (mean - b.mean[j])
		b.variance[j] += momentum * (variance - b.variance[j])
		b.invDeviation[j] = 1 / sqrt(variance+normEpsilon)
		for i := j; i < len(z); i += width {
			z[i] = (z[i] - mean) * b.invDeviation[j]
			b.output.Data[i] = max(b.gain.value.Data[j]*z[i]+b.shift.value.Data[j], 0)
		}
	}
	return b.output
}

// backward takes the gradient at the block's output and overwrites it with the
// gradient at the output of its linear map.
func (b *block) backward(grad matrix) {
	width, n := len(b.mean), float32(grad.Rows)
	g, z := grad.Data, b.normed.Data
	for j := range width {
		var dShift, dGain float32
		for i := j; i < len(g); i += width {
			if b.output.Data[i] == 0 {
				g[i] = 0
			}
			dShift += g[i]
			dGain += g[i] * z[i]
		}
		b.shift.grad.Data[j], b.gain.grad.Data[j] = dShift, dGain
		scale := b.gain.value.Data[j] * b.invDeviation[j]
		for i := j; i < len(g); i += width {
			g[i] = scale * (g[i] - (dShift+z[i]*dGain)/n)
		}
	}
	blas32.Gemm(blas.Trans, blas.NoTrans, 1, b.input, grad, 0, b.weights.grad)
}

// step moves every parameter by Adam's rule.
func (l *learner) step() {
	l.steps++
	rate := float32(learningRate / (1 - math.Pow(adamBeta1, float64(l.steps))))
	unbias := float32(1 / (1 - math.Pow(adamBeta2, float64(l.steps))))
	for _, p := range l.parameters() {
		value, mean, square := p.value.Data, p.mean.Data, p.square.Data
		for i, g := range p.grad.Data {
			mean[i] += (1 - adamBeta1) * (g - mean[i])
			square[i] += (1 - adamBeta2) * (g*g - square[i])
			value[i] -= rate * mean[i] / (sqrt(square[i]*unbias) + adamEpsilon)
		}
	}
}

// fold returns layers that predict as the learner does with its running
// estimates, on states and labels in their own units.
func (l *learner) fold(s scaling) []dense {
	var layers []dense
	for _, b := range l.blocks {
		w := b.weights.value
		layer := dense{newMatrix(w.Rows, w.Cols), make([]float32, w.Cols)}
		for j := range layer.bias {
			scale := b.gain.value.Data[j] / sqrt(b.variance[j]+normEpsilon)
			layer.bias[j] = b.shift.value.Data[j] - scale*b.mean[j]
			for i := j; i < len(w.Data); i += w.Cols {
				layer.weights.Data[i] = scale * w.Data[i]
			}
		}
		layers = append(layers, layer)
	}
	for i, factor := range s.features {
		weights := row(layers[0].weights, i)
		for j := range weights {
			weights[j] *= factor
		}
	}
	head := dense{newMatrix(l.head.value.Rows, 1), []float32{s.labelMean + s.labelDeviation*l.bias.value.Data[0]}}
	for i, w := range l.head.value.Data {
		head.weights.Data[i] = s.labelDeviation * w
	}
	return append(layers, head)
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
