package memory

import "golang.org/x/sys/unix"

// Resident is the peak so far, which is all that getrusage tells.
func Resident() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return usage.Maxrss
}

// Available takes two thirds of the memory, since macOS keeps little of it free.
func Available() int64 {
	total, _ := unix.SysctlUint64("hw.memsize")
	return int64(total) / 3 * 2
}
