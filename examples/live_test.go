//go:build live

package examples_test

import (
	"os"
	"strings"
	"testing"

	"github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/require"

	"exemplar/internal/app/apptest"
)

func TestLiveGenerator(t *testing.T) {
	url := os.Getenv("LIVE_GENERATOR_URL")
	require.NotEmpty(t, url, "set LIVE_GENERATOR_URL to an OpenAI-compatible server")
	config := openai.DefaultConfig(os.Getenv("GENERATOR_KEY"))
	config.BaseURL = strings.TrimSuffix(url, "/v1") + "/v1"
	served, err := openai.NewClientWithConfig(config).ListModels(t.Context())
	require.NoError(t, err)
	require.NotEmpty(t, served.Models)
	require.Len(t, runBoth(t, apptest.Serve(t), config.BaseURL, served.Models[0].ID), 2)
}
