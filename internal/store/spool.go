package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
)

var errSpoolBroken = errors.New("the spool cannot be written; its disk may be full")

// spool is a folder with one file for each run that the database lacks.
type spool struct {
	// installation is the id of the database that the runs are for.
	installation uuid.UUID
	root, dir    string
	lock         *flock.Flock
	limit        int64
	shared       bool
	log          *slog.Logger

	// full is set when a run is turned away for want of any room, and cleared when one leaves.
	full atomic.Bool
	// broken is set while the disk refuses files.
	broken atomic.Bool
	// stranded counts the runs under root that are for other databases.
	stranded atomic.Int64
	// moving admits one run at a time to memory on its way to the database.
	moving *semaphore.Weighted

	mu    sync.Mutex
	files map[uuid.UUID]spooled
	// writing holds a channel for each file being written, which closes when it has been.
	writing map[uuid.UUID]chan struct{}
	// Both count the files being written too.
	bytes       int64
	tenantBytes map[string]int64
}

// put returns once the run is on disk, or gives ErrExists if it was there before.
func (s *spool) put(rec record) error {
	data, err := encodeSpooled(rec)
	if err != nil {
		return err
	}
	file := spooled{id: rec.ID, tenant: rec.Tenant, size: onDisk(int64(len(data)))}
	file.path = file.pathIn(s.dir)
	if err := s.reserve(file); err != nil {
		return err
	}
	err = writeDurably(file.path, data)
	s.noteDisk(err)

	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.writing[file.id])
	delete(s.writing, file.id)
	if err != nil {
		s.charge(file.tenant, -file.size)
		return fmt.Errorf("%w, or its disk is", ErrSpoolFull) // the cause names a path, and has been logged
	}
	s.files[file.id] = file
	return nil
}

func (s *spool) reserve(file spooled) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.writing[file.id] != nil {
		written := s.writing[file.id]
		s.mu.Unlock()
		<-written
		s.mu.Lock()
	}
	if _, exists := s.files[file.id]; exists {
		return ErrExists
	}
	free := s.limit - s.bytes - file.size
	if s.shared && s.tenantBytes[file.tenant] > 0 && s.tenantBytes[file.tenant]+file.size > free {
		// No tenant holds more than it leaves free, so there is room for the next.
		return fmt.Errorf("%w for this tenant", ErrSpoolFull)
	}
	if free < 0 {
		// One large run that does not fit leaves the spool fit for others.
		s.full.Store(!s.shared || s.limit-s.bytes < diskBlock)
		return ErrSpoolFull
	}
	s.charge(file.tenant, file.size)
	s.writing[file.id] = make(chan struct{})
	return nil
}

// charge needs s.mu held.
func (s *spool) charge(tenant string, size int64) {
	s.bytes += size
	s.tenantBytes[tenant] += size
}

// move hands a waiting run to deliver, and drops it if that succeeds. It does
// nothing if the run is not waiting.
func (s *spool) move(ctx context.Context, id uuid.UUID, deliver func(spooled) error) error {
	if err := s.moving.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.moving.Release(1)
	file, waiting := s.find(id)
	if !waiting {
		return nil
	}
	err := deliver(file)
	if err == nil {
		err = os.Remove(file.path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.charge(file.tenant, -file.size)
	delete(s.files, id)
	s.full.Store(false)
	return nil
}

func (s *spool) find(id uuid.UUID) (spooled, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, ok := s.files[id]
	return file, ok
}

// has is also true of a file whose tenant is unknown.
func (s *spool) has(tenant string, id uuid.UUID) bool {
	file, ok := s.find(id)
	return ok && cmp.Or(file.tenant, tenant) == tenant
}

// waiting lists the runs with the tenants taking turns, each one's oldest first.
func (s *spool) waiting() []spooled {
	s.mu.Lock()
	files := slices.Collect(maps.Values(s.files))
	s.mu.Unlock()

	slices.SortFunc(files, func(a, b spooled) int { return bytes.Compare(a.id[:], b.id[:]) })
	turns, taken := make(map[uuid.UUID]int, len(files)), map[string]int{}
	for _, file := range files {
		turns[file.id] = taken[file.tenant]
		taken[file.tenant]++
	}
	slices.SortStableFunc(files, func(a, b spooled) int { return turns[a.id] - turns[b.id] })
	return files
}

func (s *spool) usage() (runs int, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files), s.bytes
}

// noteDisk records how the last write went, and logs a change.
func (s *spool) noteDisk(failure error) {
	switch was := s.broken.Swap(failure != nil); {
	case failure != nil && !was:
		s.log.Error(errSpoolBroken.Error(), "error", failure)
	case failure == nil && was:
		s.log.Info("the spool can be written again")
	}
}
