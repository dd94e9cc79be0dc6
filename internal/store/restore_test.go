package store

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

// requireWhole checks that today's reply says all that the first release's did.
func requireWhole(t *testing.T, released jsontext.Value, today any) {
	t.Helper()
	encoded, err := json.Marshal(today)
	require.NoError(t, err)
	var want, got any
	require.NoError(t, json.Unmarshal(released, &want))
	require.NoError(t, json.Unmarshal(encoded, &got))
	require.Equal(t, want, cutTo(want, got))
}

// cutTo drops the members of value that model lacks, at any depth.
func cutTo(model, value any) any {
	switch value := value.(type) {
	case map[string]any:
		members, _ := model.(map[string]any)
		cut := map[string]any{}
		for name, member := range members {
			cut[name] = cutTo(member, value[name])
		}
		return cut
	case []any:
		items, _ := model.([]any)
		for i := range min(len(items), len(value)) {
			value[i] = cutTo(items[i], value[i])
		}
	}
	return value
}

func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	var released struct {
		Runs []struct {
			Tenant string         `json:"tenant"`
			Run    jsontext.Value `json:"run"`
		} `json:"runs"`
		Page    jsontext.Value `json:"page"`
		Stats   jsontext.Value `json:"stats"`
		Spooled api.Run        `json:"spooled"`
	}
	require.NoError(t, json.Unmarshal(storetest.Released(t, "replies.json"), &released))
	ctx, url := t.Context(), storetest.URL(t)
	require.NoError(t, Restore(ctx, url, storetest.ReleasedDump(t)))
	s := open(t, url, Options{SpoolDir: storetest.ReleasedSpool(t)})

	require.Len(t, released.Runs, 9)
	for _, old := range released.Runs {
		var want api.Run
		require.NoError(t, json.Unmarshal(old.Run, &want))
		got, err := s.Get(ctx, old.Tenant, want.RunID, free)
		require.NoError(t, err)
		requireWhole(t, old.Run, got)
	}
	spooled, err := s.Get(ctx, "a", released.Spooled.Response.RunID, free)
	require.NoError(t, err)
	assert.JSONEq(t, string(released.Spooled.Request), string(spooled.Request))
	assert.Equal(t, released.Spooled.Response.Ranking, spooled.Response.Ranking)
	stats, err := s.Stats(ctx, "a")
	require.NoError(t, err)
	requireWhole(t, released.Stats, stats)
	page, err := s.List(ctx, "a", Filter{Cursor: spooled.RunID}, 50)
	require.NoError(t, err)
	requireWhole(t, released.Page, page)

	eventually(t, func() bool { return count(t, s, "runs WHERE function IS NULL") == 0 })
	assert.Equal(t, []string{"Reverse"}, functions(t, s, Filter{Function: "Reverse"}))
	assert.Equal(t, []string{"add_7"}, functions(t, s, Filter{Ranker: "coverage"}))
	assert.Equal(t, []string{"factorize"}, functions(t, s, Filter{Passed: new(false)}))
}

func TestAReleasedSpoolFileIsStoredOnlyIfItsContentIsUnchanged(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(storetest.ReleasedSpool(t), "*", "0", "*"))
	require.NoError(t, err)
	file, _ := parseSpooledName(filepath.Base(paths[0]))
	file.path = paths[0]
	codec, err := newCodec()
	require.NoError(t, err)
	read := func() (api.Run, error) {
		rec, err := file.read(codec)
		if err != nil {
			return api.Run{}, err
		}
		return codec.unpack(t.Context(), rec.ID, rec.row())
	}
	want, err := read()
	require.NoError(t, err)

	content, err := os.ReadFile(file.path)
	require.NoError(t, err)
	for i := range content {
		content[i] ^= 1
		require.NoError(t, os.WriteFile(file.path, content, 0o600))
		if got, err := read(); err == nil {
			require.JSONEq(t, string(want.Request), string(got.Request), "byte %d", i)
			require.Equal(t, want.Response, got.Response, "byte %d", i)
		}
		content[i] ^= 1
	}
}

func TestABackupIsRestoredWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	ctx, from, to := t.Context(), storetest.URL(t), storetest.URL(t)
	require.NoError(t, Restore(ctx, from, storetest.ReleasedDump(t)))
	s := open(t, from, Options{})
	require.NoError(t, s.Delete(ctx, "a", save(t, s, "a", "deleted")))
	require.NoError(t, s.nameOldRuns(ctx))
	s.stop()

	// rows is the data of a dump, whose order a restore does not change.
	backUp := func(url string) (dump []byte, rows [][]byte) {
		pgDump, err := clientCommand(ctx, "pg_dump", url, "--no-owner", "--no-privileges")
		require.NoError(t, err)
		dump, err = pgDump.Output()
		require.NoError(t, err)
		for line := range bytes.Lines(dump) {
			if bytes.ContainsRune(line, '\t') || bytes.Contains(line, []byte("setval")) {
				rows = append(rows, line)
			}
		}
		return dump, rows
	}
	restore := func(dump []byte) error {
		path := filepath.Join(t.TempDir(), "exemplar.sql")
		require.NoError(t, os.WriteFile(path, dump, 0o600))
		return Restore(ctx, to+"&pool_max_conns=4", path)
	}
	dump, want := backUp(from)
	assert.ErrorContains(t, restore(dump[:len(dump)/2]), "cut short")
	assert.ErrorContains(t, restore(bytes.Replace(dump, []byte("\tready\t"), []byte("\treaby\t"), 1)), "nothing was restored")
	require.NoError(t, restore(dump))
	_, got := backUp(to)
	assert.True(t, len(want) > 50 && assert.ObjectsAreEqual(want, got), "every row is there")
	assert.ErrorContains(t, restore(dump), "not empty")
}

func TestAClientProgramsPasswordIsNotOnItsCommandLine(t *testing.T) {
	for _, url := range []string{"postgres://me:hunter2@db/name", "postgres://db/name?user=me&password=hunter2"} {
		cmd, err := clientCommand(t.Context(), "psql", url)
		require.NoError(t, err)
		assert.NotContains(t, cmd.String(), "hunter2")
		assert.Contains(t, cmd.Env, "PGPASSWORD=hunter2")
	}
}
