package prompt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/model/modeltest"
	"exemplar/internal/prompt"
)

func TestReferencePrompts(t *testing.T) {
	for _, pool := range modeltest.Reference(t) {
		b, err := prompt.New(prompt.Spec{Description: pool.Request.Description, Signature: pool.Request.Signature})
		require.NoError(t, err)
		for i, e := range pool.Request.Examples {
			c, err := b.Case(prompt.Example{Input: e.Input, Output: e.Output})
			require.NoError(t, err)
			assert.Equal(t, pool.Expected[i].Prompt, b.Render(c))
		}
	}
}
