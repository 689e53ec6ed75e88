package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var kernel32 = windows.NewLazySystemDLL("kernel32.dll")

// Resident is the committed memory, which Windows does not trim as it does the working set.
func Resident() int64 {
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, _      uint32
		_            [6]uintptr
		committed, _ uintptr
	}
	counters.size = uint32(unsafe.Sizeof(counters))
	getInfo := kernel32.NewProc("K32GetProcessMemoryInfo")
	process := uintptr(windows.CurrentProcess())
	_, _, _ = getInfo.Call(process, uintptr(unsafe.Pointer(&counters)), uintptr(counters.size))
	return int64(counters.committed)
}

// Available is the memory that new work can use.
func Available() int64 {
	var status struct { // MEMORYSTATUSEX
		size, _      uint32
		_, available uint64
		_            [5]uint64
	}
	status.size = uint32(unsafe.Sizeof(status))
	_, _, _ = kernel32.NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	return int64(status.available)
}
