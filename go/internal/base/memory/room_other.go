//go:build !linux

package memory

import "math"

// processRoom is unbounded: macOS does not enforce RLIMIT_AS, and Windows has none.
func processRoom() int64 { return math.MaxInt64 }
