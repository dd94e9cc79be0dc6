//go:build deploy

package deploy_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/model/embedded"
	"exemplar/internal/model/hub"
	"exemplar/internal/store/storetest"
)

// image is what the Dockerfile's last stage comes to.
type image struct {
	root, user            string
	env, volumes, command []string
}

// build follows the Dockerfile with no engine. This machine stands in for the
// golang image, and a checkout for its /src.
func build(t *testing.T) image {
	t.Helper()
	src, img := clone(t), image{root: t.TempDir()}
	// What .dockerignore does not let in must not be needed.
	ignore, err := os.ReadFile(filepath.Join(src, ".dockerignore"))
	require.NoError(t, err)
	dockerfile, err := os.ReadFile(filepath.Join(src, "Dockerfile"))
	require.NoError(t, err)
	entries, err := os.ReadDir(src)
	require.NoError(t, err)
	for _, e := range entries {
		letIn := func(line string) bool { return line == "!"+e.Name() || strings.HasPrefix(line, "!"+e.Name()+"/") }
		if !slices.ContainsFunc(strings.Fields(string(ignore)), letIn) {
			require.NoError(t, os.RemoveAll(filepath.Join(src, e.Name())))
		}
	}

	list := func(text string) (items []string) {
		require.NoError(t, json.Unmarshal([]byte(text), &items))
		return items
	}
	args := []string{"TARGETOS=" + runtime.GOOS, "TARGETARCH=" + runtime.GOARCH, "VERSION=dev"}
	for line := range strings.Lines(strings.ReplaceAll(string(dockerfile), "\\\n", " ")) {
		instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch words := strings.Fields(rest); instruction {
		case "RUN":
			run(t, src, args, "sh", "-c", rest)
		case "COPY":
			if words[0] == "--from=build" {
				from, to := words[len(words)-2], words[len(words)-1]
				run(t, src, nil, "cp", "-R", strings.TrimPrefix(from, "/src/")+".", img.root+to)
			}
		case "USER":
			img.user, _, _ = strings.Cut(rest, ":")
		case "ENV":
			img.env = append(img.env, words...)
		case "VOLUME":
			img.volumes = list(rest)
		case "ENTRYPOINT", "CMD":
			img.command = append(img.command, list(rest)...)
		}
	}
	return img
}

// The image's files are the whole file system, read-only but for its volumes.
func TestImageRunsTheMainJob(t *testing.T) {
	img, database := build(t), storetest.NewLink(t, storetest.URL(t))
	require.NotContains(t, []string{"", "0", "root"}, img.user)

	// The model is mounted, since the sandbox has no resolver to download it with.
	weights := t.TempDir()
	repo, err := hub.Open(embedded.DefaultModel, nil)
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(img.root, "model"), 0o755))
	args := []string{"bwrap", "--unshare-user", "--uid", img.user, "--gid", img.user, "--clearenv", "--ro-bind", img.root, "/", "--bind", weights, "/model"}
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		path, err := repo.File(t.Context(), name)
		require.NoError(t, err)
		args = append(args, "--ro-bind", path, "/model/"+name)
	}
	for _, volume := range img.volumes {
		args = append(args, "--tmpfs", volume)
	}
	address := freeAddress(t)
	for _, variable := range append(img.env, "EXEMPLAR_LISTEN="+address, "EXEMPLAR_API_KEYS=team:"+apiKey,
		"EXEMPLAR_DATABASE_URL="+database.URL, "EXEMPLAR_MODEL=/model") {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	start(t, command("", nil, append(args, img.command...)...), "http://"+address+"/readyz")
	mainJob(t, address)
}
