package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/google/uuid"
)

const (
	// spoolSuffix carries the version of the files' format.
	spoolSuffix   = ".v1.json"
	damagedSuffix = ".damaged"
	// diskBlock is the unit in which files use up the spool's limit.
	diskBlock = 4096
)

var errDamaged = errors.New("the file is damaged")

// spool is a folder with one file for each run that the database lacks. A file
// is whole and synced before it has its name.
type spool struct {
	dir   string
	lock  *flock.Flock
	limit int64
	// full is set when a run is turned away, and cleared when one leaves.
	full atomic.Bool

	mu    sync.Mutex
	sizes map[uuid.UUID]int64
	bytes int64 // includes files that are being written

	// moving is held while a run goes to the database, so that a second attempt
	// cannot bring it back after its owner has deleted it.
	moving sync.Mutex
}

// openSpool takes the first free folder under root, so that replicas on one
// machine may share a root, and takes over the runs in any other free one.
func openSpool(root string, limit int64) (*spool, error) {
	s := &spool{limit: limit, sizes: map[uuid.UUID]int64{}}
	for n := 0; ; n++ {
		dir := filepath.Join(root, strconv.Itoa(n))
		if _, err := os.Stat(dir); err != nil && s.lock != nil {
			return s, nil
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		lock := flock.New(dir + ".lock")
		if free, err := lock.TryLock(); err != nil {
			return nil, err
		} else if !free {
			continue
		}
		if s.lock == nil {
			s.dir, s.lock = dir, lock
		} else {
			defer lock.Close()
		}
		if err := s.adopt(dir); err != nil {
			return nil, err
		}
	}
}

func (s *spool) adopt(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") { // half written, so its request never had a reply
			_ = os.Remove(path)
		}
		id, nameErr := uuid.Parse(strings.TrimSuffix(entry.Name(), spoolSuffix))
		if info, err := entry.Info(); nameErr == nil && err == nil {
			if err := os.Rename(path, s.path(id)); err != nil {
				return err
			}
			s.sizes[id] = onDisk(info.Size())
			s.bytes += s.sizes[id]
		}
	}
	return nil
}

func onDisk(size int64) int64 { return (size/diskBlock + 1) * diskBlock }

func (s *spool) path(id uuid.UUID) string { return filepath.Join(s.dir, id.String()+spoolSuffix) }

func (s *spool) put(rec record) error {
	data, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	size := onDisk(int64(len(data)))

	s.mu.Lock()
	if s.bytes+size > s.limit {
		s.mu.Unlock()
		s.full.Store(true)
		return ErrSpoolFull
	}
	s.bytes += size
	s.mu.Unlock()

	err = writeDurably(s.path(rec.ID), data)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.bytes -= size
		return fmt.Errorf("%w, and the spool cannot be written: %w", ErrUnavailable, err)
	}
	s.sizes[rec.ID] = size
	return nil
}

func writeDurably(path string, data []byte) error {
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// move hands a waiting run to insert, and drops it if that succeeds. It does
// nothing if the run is not waiting. A file that cannot be read is set aside
// under another name, and the error wraps errDamaged.
func (s *spool) move(id uuid.UUID, insert func(record) error) error {
	if !s.has(id) {
		return nil
	}
	s.moving.Lock()
	defer s.moving.Unlock()
	data, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		s.forget(id)
		return nil
	} else if err != nil {
		return err
	}
	var rec record
	if json.Unmarshal(data, &rec) != nil || rec.ID != id {
		s.forget(id)
		aside := s.path(id) + damagedSuffix
		return errors.Join(fmt.Errorf("%s: %w", aside, errDamaged), os.Rename(s.path(id), aside))
	}
	if err := insert(rec); err != nil {
		return err
	}
	s.forget(id)
	return os.Remove(s.path(id))
}

func (s *spool) has(id uuid.UUID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.sizes[id]
	return ok
}

func (s *spool) forget(id uuid.UUID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bytes -= s.sizes[id]
	delete(s.sizes, id)
	s.full.Store(false)
}

func (s *spool) waiting() []uuid.UUID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.sizes))
}

func (s *spool) usage() (runs int, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sizes), s.bytes
}
