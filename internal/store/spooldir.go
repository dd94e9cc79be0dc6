package store

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
)

// A replica's files lie in ROOT/INSTALLATION/N, which it locks with N.lock. So
// replicas on one machine may share a root, and no run goes to the wrong database.
const (
	lockSuffix = ".lock"
	// lastDatabase, in the root, gives the id and address of the database last used.
	lastDatabase = "database"
	// Hidden files are those being written.
	hiddenPrefix = "."
)

// openSpool takes the database's first free folder, and the runs in any other free one.
func openSpool(opts Options, installation uuid.UUID) (*spool, error) {
	s := &spool{
		installation: installation, root: opts.SpoolDir, limit: opts.SpoolBytes, shared: opts.ManyTenants, log: opts.Logger,
		moving: semaphore.NewWeighted(1), files: map[uuid.UUID]spooled{}, writing: map[uuid.UUID]chan struct{}{},
		tenantBytes: map[string]int64{},
	}
	for n := 0; ; n++ {
		dir := filepath.Join(s.root, installation.String(), strconv.Itoa(n))
		if _, err := os.Stat(dir); err != nil && s.lock != nil {
			return s, nil
		}
		if err := s.claim(dir); err != nil {
			s.close()
			return nil, err
		}
	}
}

// claim takes over a folder's runs, unless another replica holds it.
func (s *spool) claim(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(dir + lockSuffix)
	if free, err := lock.TryLock(); !free {
		return err
	}
	if s.lock == nil {
		s.dir, s.lock = dir, lock
	} else {
		defer lock.Close()
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, s.adopt(dir, entry))
	}
	return err
}

func (s *spool) adopt(dir string, entry os.DirEntry) error {
	path := filepath.Join(dir, entry.Name())
	if strings.HasPrefix(entry.Name(), hiddenPrefix) { // half written, so its request never had a reply
		return os.Remove(path)
	}
	file, isRun := parseSpooledName(entry.Name())
	if !isRun {
		return nil
	}
	if _, repeated := s.files[file.id]; repeated { // two replicas answered the same idempotency key
		return os.Remove(path)
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	file.path, file.size = filepath.Join(s.dir, entry.Name()), onDisk(info.Size())
	s.files[file.id] = file
	s.charge(file.tenant, file.size)
	return os.Rename(path, file.path)
}

func (s *spool) close() {
	if s.lock != nil {
		_ = s.lock.Close()
	}
}

// inspect finds a disk that is full or out of inodes before a run needs it, and
// runs that no replica will write.
func (s *spool) inspect() {
	path := filepath.Join(s.dir, hiddenPrefix+"probe")
	s.noteDisk(os.WriteFile(path, make([]byte, diskBlock), 0o600))
	_ = os.Remove(path)

	runs, folders := s.findStranded()
	if s.stranded.Swap(runs) != runs && runs > 0 {
		s.log.Warn("the spool holds runs of another database; delete them, or move them to this one's folder and restart",
			"runs", runs, "in", folders, "folder", s.dir)
	}
}

func (s *spool) findStranded() (runs int64, folders []string) {
	installations, _ := os.ReadDir(s.root)
	for _, installation := range installations {
		if installation.Name() == s.installation.String() {
			continue
		}
		replicas, _ := os.ReadDir(filepath.Join(s.root, installation.Name()))
		for _, replica := range replicas {
			dir := filepath.Join(s.root, installation.Name(), replica.Name())
			if n := countAbandoned(dir); n > 0 {
				runs, folders = runs+n, append(folders, dir)
			}
		}
	}
	return runs, folders
}

// countAbandoned counts the runs in a folder, unless a replica holds it.
func countAbandoned(dir string) (runs int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if _, isRun := parseSpooledName(entry.Name()); isRun {
			runs++
		}
	}
	if runs == 0 {
		return 0
	}
	lock := flock.New(dir + lockSuffix)
	defer lock.Close()
	if free, _ := lock.TryRLock(); !free {
		return 0
	}
	return runs
}

// rememberInstallation lets the next start spool before it has reached the
// database. If it fails, that start waits for the database instead.
func rememberInstallation(root, address string, installation uuid.UUID) {
	_ = writeDurably(filepath.Join(root, lastDatabase), []byte(installation.String()+" "+address))
}

func recallInstallation(root, address string) (installation uuid.UUID, known bool) {
	content, _ := os.ReadFile(filepath.Join(root, lastDatabase))
	id, at, _ := strings.Cut(string(content), " ")
	installation, err := uuid.Parse(id)
	return installation, err == nil && at == address
}
