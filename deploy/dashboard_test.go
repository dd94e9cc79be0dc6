//go:build deploy

package deploy_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/store/storetest"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// prometheus is the address of a real one.
type prometheus string

// startPrometheus runs the shipped configuration against target.
func startPrometheus(t *testing.T, target string) prometheus {
	t.Helper()
	dir, address := t.TempDir(), freeAddress(t)
	config := strings.ReplaceAll(read(t, "prometheus/prometheus.yml"), "exemplar:8080", target)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "alerts.yml"), []byte(read(t, "prometheus/alerts.yml")), 0o600))
	start(t, command(dir, nil, "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
		"--web.listen-address="+address), "http://"+address+"/-/ready")
	return prometheus(address)
}

// answers reports whether a query gives at least one number.
func (p prometheus) answers(t *testing.T, query string) bool {
	t.Helper()
	var reply struct {
		Data struct{ Result []struct{ Value [2]any } }
	}
	call(t, "http://"+string(p)+"/api/v1/query?query="+url.QueryEscape(query), "", &reply)
	return slices.ContainsFunc(reply.Data.Result, func(r struct{ Value [2]any }) bool { return r.Value[1] != "NaN" })
}

func (p prometheus) await(t *testing.T, query string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !p.answers(t, query); time.Sleep(200 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "no answer to %s", query)
	}
}

func TestEveryQueryHasDataUnderLoad(t *testing.T) {
	launchers := os.Getenv("LAUNCHERS")
	require.NotEmpty(t, launchers, "set LAUNCHERS to the folder of llama-server")
	binary, modelServer, service := install(t), freeAddress(t), freeAddress(t)
	_, port, _ := net.SplitHostPort(modelServer)
	start(t, command("", nil, filepath.Join(launchers, "llama-server"), port, "-np", "4", "-c", "2048"), "http://"+modelServer+"/health")
	start(t, command("", nil, binary, "serve", "--listen", service, "--data-dir", t.TempDir(), "--api-keys", "team:"+apiKey,
		"--database-url", storetest.URL(t), "--model-url", "http://"+modelServer), "http://"+service+"/readyz")
	prom := startPrometheus(t, service)
	prom.await(t, `exemplar_ready == 1`)

	for i := range 60 {
		reply := mainJob(t, service)
		call(t, "http://"+service+"/runs/"+reply.RunID+"/feedback", fmt.Sprintf(`{"passed": %t}`, i%3 > 0), nil)
		for _, ranker := range []string{"hybrid", "coverage"} {
			call(t, "http://"+service+"/rank", strings.Replace(request, "free", ranker, 1), nil)
		}
	}
	prom.await(t, `sum(exemplar_feedback_total) == 60`)

	var dashboard struct {
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "grafana/dashboard.json")), &dashboard))
	variables, queries := strings.NewReplacer("$__rate_interval", "10m", "$namespace", ".*"), 0
	for _, panel := range dashboard.Panels {
		assert.True(t, panel.Type == "row" || len(panel.Targets) > 0, panel.Title)
		for _, target := range panel.Targets {
			queries++
			assert.True(t, prom.answers(t, variables.Replace(target.Expr)), "%s: %s", panel.Title, target.Expr)
		}
	}

	// promtool's tests make up their series, so check the rules' against the real ones.
	selectors := regexp.MustCompile(`exemplar_\w+(\{[^}]*\})?`).FindAllString(read(t, "prometheus/alerts.yml"), -1)
	for _, selector := range selectors {
		assert.True(t, prom.answers(t, selector), selector)
	}
	assert.False(t, prom.answers(t, `ALERTS{alertstate="firing"}`), "a healthy service raises no alert")
	require.NotZero(t, queries*len(selectors))
	t.Logf("checked %d dashboard queries and %d selectors of alerts", queries, len(selectors))
}
