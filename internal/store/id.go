package store

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/google/uuid"
)

// A run's id ends in a checksum of its first bytes and its tenant. So a replica
// that does not find a run can tell one that waits in another's spool from one
// that never was, or is another tenant's.
const (
	checksumStart = 12
	keyedVersion  = 8 // the UUID version for custom layouts
)

// NewID returns the id of a tenant's new run. Without an idempotency key it
// holds the time. With one it is the same on every replica, even while they
// cannot reach the database.
func NewID(tenant, key string) uuid.UUID {
	id := uuid.Must(uuid.NewV7())
	if key != "" {
		id = uuid.NewHash(sha256.New(), uuid.Nil, fmt.Appendf(nil, "%q %s", tenant, key), keyedVersion)
	}
	return withChecksum(tenant, id)
}

func withChecksum(tenant string, id uuid.UUID) uuid.UUID {
	sum := sha256.Sum256(append(id[:checksumStart:checksumStart], tenant...))
	copy(id[checksumStart:], sum[:])
	return id
}

// issuedTo is false for the ids of the first release, which have no checksum.
func issuedTo(tenant string, id uuid.UUID) bool { return id == withChecksum(tenant, id) }

func isKeyed(id uuid.UUID) bool { return id.Version() == keyedVersion }

// mayBeSpooled reports whether a run that has no receipt may yet arrive.
func (s *Store) mayBeSpooled(tenant string, id uuid.UUID) bool {
	pruned := s.opts.Retention > 0 && !isKeyed(id) && time.Since(time.Unix(id.Time().UnixTime())) > s.opts.Retention
	return issuedTo(tenant, id) && !pruned
}
