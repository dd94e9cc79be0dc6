package store

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"exemplar/api"
	"exemplar/internal/store/storetest"
)

// cutOff returns a replica that has just lost its database.
func cutOff(t *testing.T, url string, opts Options) (*replica, *storetest.Link) {
	t.Helper()
	link := storetest.NewLink(t, url)
	s := open(t, link.URL, opts)
	link.Cut()
	eventually(t, func() bool { return !s.reads.isOpen() })
	return s, link
}

func TestRunsWaitOutAnOutageUntilTheSpoolIsFull(t *testing.T) {
	t.Parallel()
	s, link := cutOff(t, storetest.URL(t), Options{SpoolBytes: 3 * diskBlock})
	for range 3 {
		save(t, s, "a", "waits")
	}
	assert.Equal(t, "the database is unavailable; new runs wait in the spool", s.warnings())
	assert.ErrorIs(t, s.Save(t.Context(), newRun(t, "a", "one too many")), ErrSpoolFull)
	assert.Contains(t, s.warnings(), "unready")

	link.Restore()
	s.awaitRecovery(t)
	assert.Equal(t, 3, count(t, s, "runs"))
	_, bytes := s.spool.Load().usage()
	assert.Zero(t, bytes)
}

func TestOneTenantCannotFillTheSpool(t *testing.T) {
	t.Parallel()
	s, _ := cutOff(t, storetest.URL(t), Options{SpoolBytes: 16 * diskBlock, ManyTenants: true})
	fill := func(tenant string) (taken int) {
		for s.Save(t.Context(), newRun(t, tenant, "waits")) == nil {
			taken++
		}
		return taken
	}
	assert.Equal(t, []int{8, 4, 2}, []int{fill("a"), fill("b"), fill("c")})
	assert.NotContains(t, s.warnings(), "unready")

	var turns string
	for _, file := range s.spool.Load().waiting() {
		turns += file.tenant
	}
	assert.Equal(t, "abcabcababaaaa", turns)
}

func TestAnotherReplicaAnswersForASpooledRun(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	spooling, link := cutOff(t, url, Options{})
	other := open(t, url, Options{})
	kept, deleted := save(t, spooling, "a", "kept"), save(t, spooling, "a", "deleted", "f(1) == 2")

	_, err := other.Get(ctx, "a", kept, free)
	assert.ErrorIs(t, err, ErrPending)
	_, err = other.Feedback(ctx, "a", kept, api.Feedback{})
	assert.ErrorIs(t, err, ErrPending)
	assert.NoError(t, other.Confirm(ctx, "a", kept, time.Minute))
	for tenant, id := range map[string]uuid.UUID{"b": kept, "a": uuid.Must(uuid.NewV7())} {
		_, err = other.Get(ctx, tenant, id, free)
		assert.ErrorIs(t, err, ErrNotFound)
		assert.ErrorIs(t, other.Delete(ctx, tenant, id), ErrNotFound)
		assert.ErrorIs(t, other.Confirm(ctx, tenant, id, time.Minute), ErrNotFound)
	}
	require.NoError(t, other.Delete(ctx, "a", deleted))

	link.Restore()
	spooling.awaitRecovery(t)
	for _, s := range []*replica{spooling, other} {
		_, err = s.Feedback(ctx, "a", kept, api.Feedback{})
		assert.NoError(t, err)
		_, err = s.Get(ctx, "a", deleted, free)
		assert.ErrorIs(t, err, ErrNotFound)
	}
	assert.Equal(t, 1, count(t, other, "pools"), "nothing of the deleted run arrived")
}

func TestARunThatWasCommittedAndSpooledStaysDeleted(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	spooling, link := cutOff(t, url, Options{})
	other := open(t, url, Options{})
	// As if the commit had gone through, and only its reply been lost.
	run := newRun(t, "a", "twice", "f(1) == 2")
	require.NoError(t, other.Save(ctx, run))
	require.NoError(t, spooling.Save(ctx, run))

	require.NoError(t, other.Delete(ctx, "a", run.Response.RunID))
	link.Restore()
	spooling.awaitRecovery(t)
	assert.Zero(t, count(t, other, "runs")+count(t, other, "pools"))
}

func TestAKeyGivesOneRunThroughAnOutage(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.URL(t)
	one, firstLink := cutOff(t, url, Options{})
	two, secondLink := cutOff(t, url, Options{})
	run := newRun(t, "a", "keyed", "f(1) == 2")
	run.Response.RunID, run.BodyHash = NewID("a", "key"), []byte("body")
	id := run.Response.RunID

	require.NoError(t, one.Save(ctx, run))
	require.NoError(t, two.Save(ctx, run))
	assert.ErrorIs(t, one.Save(ctx, run), ErrExists)
	replays := func(s *replica) {
		reply, err := s.Replay(ctx, "a", id, run.BodyHash, free)
		require.NoError(t, err)
		assert.Equal(t, run.Response, reply)
		_, err = s.Replay(ctx, "a", id, []byte("another"), free)
		assert.ErrorIs(t, err, ErrKeyReused)
	}
	replays(one)

	firstLink.Restore()
	secondLink.Restore()
	one.awaitRecovery(t)
	two.awaitRecovery(t)
	replays(two)
	assert.Equal(t, 1, count(t, one, "runs"))
}

func TestAReplicaRestartsDuringAnOutage(t *testing.T) {
	t.Parallel()
	opts := Options{SpoolDir: t.TempDir()}
	before, link := cutOff(t, storetest.URL(t), opts)
	save(t, before, "a", "before")
	before.stop()

	after := open(t, link.URL, opts)
	save(t, after, "a", "after")
	assert.NotContains(t, after.warnings(), "127.0.0.1")
	link.Restore()
	after.awaitRecovery(t)
	assert.Equal(t, 2, count(t, after, "runs"))
}

func TestTheNextStartTakesOverWhatReplicasLeft(t *testing.T) {
	t.Parallel()
	url, opts := storetest.URL(t), Options{SpoolDir: t.TempDir()}
	one, _ := cutOff(t, url, opts)
	two, _ := cutOff(t, url, opts)
	for _, s := range []*replica{one, two} {
		save(t, s, "a", "left behind")
		s.stop()
	}
	partial := filepath.Join(two.spool.Load().dir, ".partial")
	require.NoError(t, os.WriteFile(partial, nil, 0o600))

	replacement := open(t, storetest.URL(t), opts)
	assert.Contains(t, replacement.warnings(), "runs of another database")
	assert.Contains(t, replacement.logged(), one.spool.Load().dir)
	assert.Zero(t, count(t, replacement, "runs"))
	replacement.stop()

	next := open(t, url, opts)
	next.awaitRecovery(t)
	assert.Equal(t, 2, count(t, next, "runs"))
	assert.NoFileExists(t, partial)
}

func TestADamagedFileIsSetAsideAndSparesItsPool(t *testing.T) {
	t.Parallel()
	s, link := cutOff(t, storetest.URL(t), Options{})
	damaged := save(t, s, "a", "damaged", "f(1) == 2")
	file, _ := s.spool.Load().find(damaged)
	content, err := os.ReadFile(file.path)
	require.NoError(t, err)
	for i := range content {
		content[i] ^= 1
		require.NoError(t, os.WriteFile(file.path, content, 0o600))
		_, err := file.read(s.codec)
		require.ErrorIs(t, err, errDamaged, "byte %d", i)
		content[i] ^= 1
	}

	link.Restore()
	s.awaitRecovery(t)
	assert.FileExists(t, file.path+damagedSuffix)
	assert.Contains(t, s.logged(), "set aside")
	_, err = s.Get(t.Context(), "a", damaged, free)
	assert.ErrorIs(t, err, ErrNotFound)
	_, err = s.Get(t.Context(), "a", save(t, s, "a", "later", "f(1) == 2"), free)
	assert.NoError(t, err)
}

func TestADiskThatTakesNoFilesIsReported(t *testing.T) {
	t.Parallel()
	link := storetest.NewLink(t, storetest.URL(t))
	s := open(t, link.URL, Options{})
	dir := s.spool.Load().dir
	aside := dir + rand.Text()
	require.NoError(t, os.Rename(dir, aside))
	eventually(t, func() bool { return s.warnings() == errSpoolBroken.Error() })
	assert.Contains(t, s.logged(), "disk may be full")

	link.Cut()
	assert.ErrorIs(t, s.Save(t.Context(), newRun(t, "a", "has nowhere to go")), ErrSpoolFull)
	assert.Contains(t, s.warnings(), "unready")

	require.NoError(t, os.Rename(aside, dir))
	link.Restore()
	s.awaitRecovery(t)
}
