// Package cache keeps what was discovered about databases between runs.
// It never fails: an entry that cannot be written or trusted is only work to be done again.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/engine/redengine/install"
)

// Entry is one file of the cache.
type Entry struct {
	path  string
	stamp []byte
}

// NewEntry finds the entry that has a name. What it holds is good for as long as stamp stays the same.
func NewEntry(name, stamp any) Entry {
	folder := install.Home()
	if folder != "" {
		folder = filepath.Join(folder, "cache")
	} else if userCache, err := os.UserCacheDir(); err == nil {
		folder = filepath.Join(userCache, "rxdb")
	} else {
		return Entry{}
	}
	fileName := fmt.Sprintf("%x.findings", hashOf(name)[:16])
	return Entry{path: filepath.Join(folder, fileName), stamp: hashOf(stamp)}
}

// hashOf goes by Go's syntax for a value, which has its private fields too and sorts its maps.
func hashOf(value any) []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", value))
	return sum[:]
}

// Read returns what was written under the same stamp, or nil.
func (e Entry) Read() []byte {
	stored, _ := os.ReadFile(e.path)
	if packed, isCurrent := bytes.CutPrefix(stored, e.stamp); isCurrent {
		return packed
	}
	return nil
}

// Write replaces the entry at once, in a file that only this user can read: counts of small areas may be confidential.
func (e Entry) Write(packed []byte) {
	if e.path == "" {
		return
	}
	file, err := durable.Replace(e.path)
	if err != nil {
		return
	}
	defer file.Discard()
	if os.WriteFile(file.Temporary, slices.Concat(e.stamp, packed), 0o600) == nil {
		_ = file.Commit()
	}
}

// Discard removes the entry.
func (e Entry) Discard() { os.Remove(e.path) }

// Pack encodes a value behind its checksum.
func Pack(value any) []byte {
	var encoded bytes.Buffer
	if gob.NewEncoder(&encoded).Encode(value) != nil {
		return nil
	}
	sum := sha256.Sum256(encoded.Bytes())
	return append(sum[:], encoded.Bytes()...)
}

// Unpack reports whether packed is as Pack made it, and decodes it if so.
func Unpack(packed []byte, into any) bool {
	if len(packed) < sha256.Size {
		return false
	}
	encoded := packed[sha256.Size:]
	intact := sha256.Sum256(encoded) == [sha256.Size]byte(packed)
	return intact && gob.NewDecoder(bytes.NewReader(encoded)).Decode(into) == nil
}
