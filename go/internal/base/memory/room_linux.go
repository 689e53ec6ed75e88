package memory

import (
	"math"

	"golang.org/x/sys/unix"
)

// processRoom is what `ulimit -v` and `ulimit -d` leave. Go cannot recover from passing either.
func processRoom() int64 {
	return min(roomUnder(unix.RLIMIT_AS, "VmSize:"), roomUnder(unix.RLIMIT_DATA, "VmData:"))
}

func roomUnder(resource int, usedLabel string) int64 {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	if err != nil || limit.Cur > math.MaxInt64 {
		return math.MaxInt64
	}
	used := numberAfter("/proc/self/status", usedLabel) << 10
	return int64(limit.Cur) - used
}
