package embedded

import "exemplar/internal/model/embedded/kernel"

// opening is a prompt's first tokens, which get no 8-bit products. They hold the
// largest activations, and a pool mostly shares them.
//
// It also bounds the error of a score. A rare token, such as one that may or may not go
// on with a pattern, magnifies the rounding of every layer twentyfold. A long prompt's
// mean absorbs that, and a short one's does not.
type opening struct {
	length    int
	precision kernel.Precision
}

const shortOpening, longOpening = lanes, 2 * lanes

// openingFor makes the opening long where 16-bit products make it cheap.
func openingFor(set *kernel.Set) opening {
	if set.HasWordWeights() {
		return opening{longOpening, kernel.Word}
	}
	return opening{shortOpening, kernel.Full}
}

// headPrecision is the precision of a token's logits, given that of its layers. No layer
// magnifies their rounding, so they need only the short opening.
func headPrecision(layers kernel.Precision, position int) kernel.Precision {
	if layers == kernel.Word && position >= shortOpening {
		return kernel.Byte
	}
	return layers
}
