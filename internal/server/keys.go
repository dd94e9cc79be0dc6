package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// defaultTenant owns everything on a service without keys.
const defaultTenant = "default"

var (
	validTenant = regexp.MustCompile(`^[\w.-]{1,64}$`)
	validKey    = regexp.MustCompile(`^[!-+\--~]+$`) // a comma would be read as the start of another entry
)

// Keys maps API keys to tenants. The zero value has none.
type Keys struct{ entries []keyEntry }

type keyEntry struct {
	tenant string
	hash   [sha256.Size]byte
}

// Add reads one "tenant:key". A tenant may have several keys. Errors never
// repeat the entry, since any part of a malformed one may be the secret.
func (k *Keys) Add(entry string) error {
	tenant, key, ok := strings.Cut(entry, ":")
	tenant, key = strings.TrimSpace(tenant), strings.TrimSpace(key)
	switch {
	case !ok:
		return errors.New("write it as tenant:key")
	case !validTenant.MatchString(tenant):
		return errors.New("a tenant's name is 1 to 64 letters, digits, dots, hyphens or underscores")
	case !validKey.MatchString(key):
		return errors.New("a key is one or more printable ASCII characters, without spaces or commas")
	}
	if owner, taken := k.tenant(key); taken && owner != tenant {
		return errors.New("another tenant has the same key")
	}
	k.entries = append(k.entries, keyEntry{tenant, sha256.Sum256([]byte(key))})
	return nil
}

// AddFile reads a file's content: one entry a line, with blank lines and lines
// that start with # left out. A file with no entry is an error, because it
// would leave the service open.
func (k *Keys) AddFile(content []byte) error {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil {
		return err
	}
	before := len(k.entries)
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if err := k.Add(line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if len(k.entries) == before {
		return errors.New("it holds no keys; write one tenant:key a line")
	}
	return nil
}

// Empty reports whether the service is open to anyone who can reach it.
func (k *Keys) Empty() bool { return len(k.entries) == 0 }

// ManyTenants reports whether the keys belong to more than one tenant.
func (k *Keys) ManyTenants() bool { return len(k.tenants()) > 1 }

// Shared reports whether there are several tenants.
func (k *Keys) Shared() bool { return len(k.tenants()) > 1 }

// tenant takes the same time whichever key matches, and however nearly.
func (k *Keys) tenant(key string) (string, bool) {
	hash := sha256.Sum256([]byte(key))
	match := -1
	for i, e := range k.entries {
		match = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(hash[:], e.hash[:]), i, match)
	}
	if match < 0 {
		return "", false
	}
	return k.entries[match].tenant, true
}

func (k *Keys) tenants() []string {
	if k.Empty() {
		return []string{defaultTenant}
	}
	var names []string
	for _, e := range k.entries {
		names = append(names, e.tenant)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
