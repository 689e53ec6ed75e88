package memory

import (
	"os"
	"strconv"
	"strings"
)

// Resident is the memory that this process holds.
func Resident() int64 { return numberAfter("/proc/self/status", "VmRSS:") << 10 }

// Available is the memory that new work can use.
func Available() int64 {
	available := numberAfter("/proc/meminfo", "MemAvailable:") << 10
	// A container's or a batch job's limit can be far below the machine's.
	for _, path := range limitFiles() {
		if limit := numberAfter(path, ""); limit > 0 {
			available = min(available, limit)
		}
	}
	return available
}

// limitFiles may hold the memory limits of this process's control group, and of those above it.
func limitFiles() []string {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(strings.TrimSpace(string(groups)), "0::")
	paths := []string{"/sys/fs/cgroup/memory/memory.limit_in_bytes"}
	folder := "/sys/fs/cgroup"
	for name := range strings.SplitSeq(group, "/") {
		folder += "/" + name
		paths = append(paths, folder+"/memory.max")
	}
	return paths
}

// numberAfter is the number that follows a label in a file, or 0.
func numberAfter(path, label string) (number int64) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), label)
	if words := strings.Fields(rest); len(words) > 0 {
		number, _ = strconv.ParseInt(words[0], 10, 64)
	}
	return number
}
