//go:build unix

package durable

import "golang.org/x/sys/unix"

// changeTime also moves when a writer restores the modification time.
func changeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}
