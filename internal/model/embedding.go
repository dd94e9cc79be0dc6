package model

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strings"
)

// A server's name for a model does not say which weights it holds, so the name
// of its embeddings ends with a sketch of one of them. The sketch varies a
// little from one machine or batch to the next.
const (
	sketchMark = ", probe "
	// sketchScale is the size in a sketch's byte of a value of 1.
	sketchScale = 127
	// SketchTolerance is the mean difference up to which two sketches are of the
	// same weights.
	SketchTolerance = 0.015
)

// Sketch projects a vector's direction on a few fixed ones, each to a value
// from -1 to 1. Networks are stored with sketches, so this must never change.
func Sketch(vector []float32) []float32 {
	const size, spread = 16, 3 // a projection has a standard deviation of 1
	signs := rand.NewPCG(1, 2)
	var sums [size]float64
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
		bits := signs.Uint64()
		for i := range sums {
			sums[i] += float64(value) * (float64(bits>>i&1)*2 - 1)
		}
	}
	sketch := make([]float32, size)
	for i, sum := range sums {
		sketch[i] = float32(min(max(sum/math.Sqrt(squares)/spread, -1), 1))
	}
	return sketch
}

// EmbeddingName joins a name and a sketch.
func EmbeddingName(name string, sketch []float32) string {
	packed := make([]byte, len(sketch))
	for i, value := range sketch {
		packed[i] = byte(int8(math.Round(float64(value) * sketchScale)))
	}
	return name + sketchMark + hex.EncodeToString(packed)
}

// SameEmbedding reports whether two values of Info.Embedding name the same
// vectors. One without a sketch is judged by its name.
func SameEmbedding(a, b string) bool {
	nameA, sketchA := splitEmbedding(a)
	nameB, sketchB := splitEmbedding(b)
	if nameA != nameB {
		return false
	}
	return len(sketchA) == 0 || len(sketchB) == 0 || Drift(sketchA, sketchB) <= SketchTolerance
}

func splitEmbedding(embedding string) (name string, sketch []float32) {
	name, digits, _ := strings.Cut(embedding, sketchMark)
	packed, err := hex.DecodeString(digits)
	if err != nil {
		return embedding, nil
	}
	for _, b := range packed {
		sketch = append(sketch, float32(int8(b))/sketchScale)
	}
	return name, sketch
}

// Drift is the mean difference between two lists, and infinite if their
// lengths differ.
func Drift(a, b []float32) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	var sum float64
	for i := range a {
		sum += math.Abs(float64(a[i] - b[i]))
	}
	return sum / float64(max(len(a), 1))
}
