package store

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"
	"github.com/google/uuid"
)

// A spool file is named ID.TENANT.v2, and holds a line with the SHA-256 of the
// rest, which is a record as JSON. The first release wrote ID.v1.json, with no such line.
const (
	spoolSuffix   = ".v2"
	spoolSuffixV1 = ".v1.json"
	damagedSuffix = ".damaged"
	// diskBlock is the unit in which files use up the spool's limit.
	diskBlock = 4096
)

var errDamaged = errors.New("it is damaged")

// spooled is a run's file, which is whole and synced before it has its name.
type spooled struct {
	id uuid.UUID
	// tenant is empty for a file of version 1.
	tenant string
	path   string
	size   int64
}

func (f spooled) pathIn(dir string) string {
	return filepath.Join(dir, f.id.String()+"."+f.tenant+spoolSuffix)
}

func parseSpooledName(name string) (file spooled, isRun bool) {
	id, rest, _ := strings.Cut(name, ".")
	file.id, _ = uuid.Parse(id)
	if tenant, ok := strings.CutSuffix(rest, spoolSuffix); ok {
		file.tenant = tenant
	}
	return file, file.id != uuid.Nil && (file.tenant != "" || "."+rest == spoolSuffixV1)
}

func onDisk(size int64) int64 { return (size/diskBlock + 1) * diskBlock }

func checksumLine(data []byte) []byte { return fmt.Appendf(nil, "%x\n", sha256.Sum256(data)) }

func encodeSpooled(rec record) ([]byte, error) {
	data, err := json.Marshal(rec)
	return append(checksumLine(data), data...), err
}

// read gives errDamaged for a file that is not as it was written.
func (f spooled) read(c codec) (record, error) {
	data, err := os.ReadFile(f.path)
	if err != nil {
		return record{}, err
	}
	hasChecksum := strings.HasSuffix(f.path, spoolSuffix)
	if hasChecksum {
		end := bytes.IndexByte(data, '\n') + 1
		if !bytes.Equal(data[:end], checksumLine(data[end:])) {
			return record{}, errDamaged
		}
		data = data[end:]
	}
	var rec record
	if json.Unmarshal(data, &rec, json.RejectUnknownMembers(!hasChecksum)) != nil || rec.ID != f.id {
		return record{}, errDamaged
	}
	if !hasChecksum {
		return c.upgrade(rec)
	}
	return rec, nil
}

func (f spooled) setAside() error { return os.Rename(f.path, f.path+damagedSuffix) }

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
