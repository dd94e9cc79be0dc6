package modeltest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model/embedded"
	"exemplar/internal/model/modeltest"
)

func TestEmbeddedScorerKeepsTheContract(t *testing.T) {
	scorer, err := embedded.Open(t.Context(), "", nil)
	require.NoError(t, err)
	modeltest.Contract(t, scorer, modeltest.Prompts(t))
}
