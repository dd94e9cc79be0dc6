package registry

import (
	"bytes"
	"math"
	"os"
	"sync"
	"testing"

	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/internal/mlp"
	"exemplar/internal/rank"
	"exemplar/internal/store/storetest"
	"exemplar/internal/train"
)

func requireRefusal[E error](t *testing.T, err error, contains string) {
	t.Helper()
	require.ErrorAs(t, err, new(E))
	require.ErrorContains(t, err, contains)
}

var shippedFile, _ = os.ReadFile("../mlp/builtin.mlp")

func TestTheShippedNetworkReadsTheDefaultModel(t *testing.T) {
	t.Parallel()
	src, err := defaultModel()
	require.NoError(t, err)
	n, err := Shipped().Active(t.Context(), "", src.Info().Embedding)
	require.NoError(t, err, "rebuild it as docs/training.md says")
	l, err := train.Label(t.Context(), src, problems(1)[0])
	require.NoError(t, err)
	predictions := n.Predict([][]float32{l.Cases[0].State, l.Cases[1].State})
	assert.Positive(t, math.Abs(predictions[0]-predictions[1]))

	_, err = Shipped().Active(t.Context(), "", "another model")
	requireRefusal[*rank.ImpossibleError](t, err, `"another model"; train one`)
}

func TestOpen(t *testing.T) {
	t.Parallel()
	for path, name := range map[string]string{"": "the built-in network is", "../mlp/builtin.mlp": "the network is"} {
		opened, err := Open(path)
		require.NoError(t, err)
		_, err = opened.Active(t.Context(), "", "another model")
		assert.ErrorContains(t, err, name)
	}
	_, err := Open("fixed.go")
	assert.ErrorIs(t, err, mlp.ErrBadFile)
}

func TestMigrationsCoverThisVersionOfRiver(t *testing.T) {
	t.Parallel()
	migrator, err := rivermigrate.New(riverpgxv5.New(newReplica(t, storetest.URL(t)).db.Pool()), nil)
	require.NoError(t, err)
	result, err := migrator.Validate(t.Context(), nil)
	require.NoError(t, err)
	assert.True(t, result.OK, result.Messages)
}

func TestImportActivateExportAndDelete(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	one, two := newReplica(t, url), newReplica(t, url)
	two.start()
	file := networkFile(t, one.model.Info().Embedding)

	n, err := one.Import(ctx, "a", file)
	require.NoError(t, err)
	assert.Equal(t, []any{1, Ready, false}, []any{n.Version, n.Status, n.Active})
	assert.True(t, bytes.Equal(shippedFile, two.serving("a")))

	n, err = one.Activate(ctx, "a", 1)
	require.NoError(t, err)
	listed, err := two.List(ctx, "a")
	require.NoError(t, err)
	assert.Equal(t, []Network{n}, listed)
	assert.True(t, n.Active)
	assert.True(t, bytes.Equal(file, one.serving("a")))
	eventually(t, func() bool { return bytes.Equal(file, two.serving("a")) })
	exported, err := two.Export(ctx, "a", 1)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(file, exported))

	requireRefusal[*ConflictError](t, one.Delete(ctx, "a", 1), "is active")
	require.NoError(t, one.Deactivate(ctx, "a"))
	require.NoError(t, one.Delete(ctx, "a", 1))
	eventually(t, func() bool { return bytes.Equal(shippedFile, two.serving("a")) })
	n, err = one.Import(ctx, "a", file)
	require.NoError(t, err)
	assert.Equal(t, 2, n.Version, "a version is never used again")
}

func TestTenantsSeeOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), newReplica(t, storetest.URL(t))
	_, err := r.Import(ctx, "a", networkFile(t, r.model.Info().Embedding))
	require.NoError(t, err)
	_, err = r.Activate(ctx, "a", 1)
	require.NoError(t, err)

	assert.True(t, bytes.Equal(shippedFile, r.serving("b")))
	listed, err := r.List(ctx, "b")
	require.NoError(t, err)
	assert.Empty(t, listed)
	for _, c := range []struct {
		tenant  string
		version int
	}{{"b", 1}, {"a", 0}, {"a", 2}, {"a", 1<<32 + 1}} {
		_, getErr := r.Get(ctx, c.tenant, c.version)
		_, exportErr := r.Export(ctx, c.tenant, c.version)
		_, activateErr := r.Activate(ctx, c.tenant, c.version)
		_, cancelErr := r.Cancel(ctx, c.tenant, c.version)
		for _, err := range []error{getErr, exportErr, activateErr, cancelErr, r.Delete(ctx, c.tenant, c.version)} {
			assert.ErrorIs(t, err, ErrNotFound, c)
		}
	}
}

func TestNetworksOfAnotherModelAndDamagedFilesAreRefused(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), newReplica(t, storetest.URL(t))
	file := networkFile(t, "old")
	_, err := r.Import(ctx, "a", file)
	requireRefusal[*rank.ImpossibleError](t, err, `is for the embeddings of "old"`)
	_, err = r.Import(ctx, "a", file[:len(file)-1])
	requireRefusal[*rank.InvalidError](t, err, "damaged")

	r.model.embedding.Store("old")
	_, err = r.Import(ctx, "a", file)
	require.NoError(t, err)
	_, err = r.Activate(ctx, "a", 1)
	require.NoError(t, err)
	r.model.embedding.Store("new")
	_, err = r.Activate(ctx, "a", 1)
	requireRefusal[*rank.ImpossibleError](t, err, `in use are of "new"`)
	_, err = r.Active(ctx, "a", "new")
	requireRefusal[*rank.ImpossibleError](t, err, "the active network")
}

func TestANetworkOfTheWrongWidthIsRefused(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), newReplica(t, storetest.URL(t))
	file := networkFile(t, r.model.Info().Embedding)
	_, err := r.Import(ctx, "a", file)
	require.NoError(t, err)

	r.model.wide = true
	_, err = r.Import(ctx, "a", file)
	requireRefusal[*rank.ImpossibleError](t, err, "width 4, but the model's have width 576")
	_, err = r.Activate(ctx, "a", 1)
	requireRefusal[*rank.ImpossibleError](t, err, "width 4")
}

func TestImportsAtOnceGetTheirOwnVersionsUpToTheLimit(t *testing.T) {
	t.Parallel()
	r := newReplica(t, storetest.URL(t))
	file := networkFile(t, r.model.Info().Embedding)
	var imports sync.WaitGroup
	for range MaxNetworks + 5 {
		imports.Go(func() {
			if _, err := r.Import(t.Context(), "a", file); err != nil {
				assert.ErrorAs(t, err, new(*ConflictError))
			}
		})
	}
	imports.Wait()
	listed, err := r.List(t.Context(), "a")
	require.NoError(t, err)
	require.Len(t, listed, MaxNetworks)
	assert.Equal(t, MaxNetworks, listed[0].Version)
}
