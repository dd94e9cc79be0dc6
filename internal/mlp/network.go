// Package mlp is the network of the `mlp` ranker: it reads a language model's
// state after a one-example prompt and predicts how little the example helps.
package mlp

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// widths lists the paper's layer sizes, from the input to the prediction.
func widths(input int) []int { return []int{input, 256, 128, 64, 1} }

// Network is a fitted network. Its batch norms and the scaling of its inputs
// and labels are folded into the weights. It is safe for concurrent use.
type Network struct {
	embedding string
	layers    []dense
}

// dense maps a row x to x·weights + bias.
type dense struct {
	weights matrix
	bias    []float32
}

// Embedding names the source of the states that the network was fitted on.
// Its predictions for any other mean nothing.
func (n *Network) Embedding() string { return n.embedding }

// Width is the length of a state.
func (n *Network) Width() int { return n.layers[0].weights.Rows }

// Predict takes the states of one pool and returns a label for each,
// where lower is better. States are centred within the pool, so predictions
// compare within it only, and a lone case gets the same one whatever it holds.
// All are NaN if any state has the wrong width.
func (n *Network) Predict(states [][]float32) []float64 {
	predictions := make([]float64, len(states))
	if !allOfWidth(states, n.Width()) {
		for i := range predictions {
			predictions[i] = math.NaN()
		}
		return predictions
	}
	x := newMatrix(len(states), n.Width())
	centre(x.Data, states)
	for depth, layer := range n.layers {
		y := newMatrix(x.Rows, len(layer.bias))
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, x, layer.weights, 0, y)
		for i := range y.Rows {
			for j, b := range layer.bias {
				v := y.Data[i*y.Stride+j] + b
				if depth < len(n.layers)-1 {
					v = max(v, 0)
				}
				y.Data[i*y.Stride+j] = v
			}
		}
		x = y
	}
	for i, v := range x.Data {
		predictions[i] = float64(v)
	}
	return predictions
}

type matrix = blas32.General

func newMatrix(rows, cols int) matrix {
	return matrix{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

func row(m matrix, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

func allOfWidth(states [][]float32, width int) bool {
	for _, state := range states {
		if len(state) != width {
			return false
		}
	}
	return true
}

// centre writes the states, less their mean, end to end into dst. The states
// of one pool are nearly the same vector: left as they are, they would tell
// the network little but which problem it is looking at.
func centre(dst []float32, states [][]float32) {
	if len(states) == 0 {
		return
	}
	sum := make([]float64, len(states[0]))
	for _, state := range states {
		for j, v := range state {
			sum[j] += float64(v)
		}
	}
	for i, state := range states {
		for j, v := range state {
			dst[i*len(sum)+j] = float32(float64(v) - sum[j]/float64(len(states)))
		}
	}
}
