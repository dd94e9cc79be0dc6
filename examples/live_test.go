//go:build live

package examples_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"exemplar/internal/app/apptest"
)

func TestLiveGenerator(t *testing.T) {
	url := os.Getenv("LIVE_GENERATOR_URL")
	require.NotEmpty(t, url, "set LIVE_GENERATOR_URL to an OpenAI-compatible server")
	url = strings.TrimSuffix(url, "/v1") + "/v1"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/models", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+os.Getenv("GENERATOR_KEY"))
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var served struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	require.NoError(t, json.UnmarshalRead(response.Body, &served))
	require.NotEmpty(t, served.Data)

	service := apptest.Serve(t)
	for _, program := range programs(t) {
		attempts(t, program, service, url, served.Data[0].ID)
	}
}
