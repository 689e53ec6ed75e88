package duckdb

import (
	"errors"
	"math"
	"os"
	"regexp"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
	"rxdb/go/internal/base/parallel"
)

// Each of DuckDB's threads needs buffers that cannot spill.
const (
	// narrowThreadMemory serves rxdb's own queries, which keep few columns.
	narrowThreadMemory = 128 << 20
	// wideThreadMemory sorts whole records, up to wideValues rows times columns.
	wideThreadMemory = 256 << 20
	wideValues       = 150e6
	// leastMemory lets DuckDB start and answer small queries.
	leastMemory = 32 << 20
)

// memoryFor is the bytes beyond which DuckDB spills, unless told otherwise.
func memoryFor(threadMemory int64) int64 {
	threads := min(max(parallel.Cores(), 2), 8)
	return int64(threads) * threadMemory
}

// ThreadMemoryToSort grows as a square root, because a merge holds a piece of every sorted run in memory.
func ThreadMemoryToSort(values int64) int64 {
	return int64(wideThreadMemory * math.Sqrt(max(float64(values)/wideValues, 1)))
}

// limits are DuckDB's share of the machine.
type limits struct{ memory, threads int64 }

// limitsFor keeps to a third of what the process may use. DuckDB overshoots its limit, and results need room too.
func limitsFor(wanted, threadMemory int64) limits {
	bytes := min(wanted, max(memory.Usable()/3, leastMemory))
	threads := min(int64(parallel.Cores()), bytes/threadMemory)
	return limits{memory: bytes, threads: max(threads, 1)}
}

// The errors of a DuckDB that the machine has failed. They say nothing about the query or the data.
var (
	ErrMemory = errors.New("DuckDB ran out of memory")
	ErrDisk   = errors.New("DuckDB cannot spill to disk")
)

var outOfMemory = regexp.MustCompile(`^(Out of Memory Error|(Invalid )?Error: (std::)?bad.alloc)`)

// explain gives one of DuckDB's messages its kind.
func (db *DB) explain(message string) error {
	cause, _, _ := strings.Cut(message, "\n") // the rest advises settings that users cannot reach
	short := outOfMemory.MatchString(cause)
	spillFailed := db.spill != nil && strings.HasPrefix(cause, "IO Error") && strings.Contains(cause, db.spill.Dir)
	spillFull := short && strings.Contains(cause, "failed to offload")
	switch {
	case spillFailed || spillFull:
		const format = "%w in %s; make room there, or set TMPDIR to a folder that has some. DuckDB says: %s"
		return fault.New(fault.Output, format, ErrDisk, os.TempDir(), cause)
	case short:
		const format = "%w, under a limit of %d MB, at most a third of what this process may use. DuckDB says: %s"
		return fault.New(fault.Output, format, ErrMemory, db.limits.memory>>20, cause)
	}
	return fault.New(fault.Usage, "%s", message)
}

// Starved reports whether DuckDB failed for want of memory or disk.
func Starved(err error) bool { return errors.Is(err, ErrMemory) || errors.Is(err, ErrDisk) }
