package memory

import "math"

// Usable is what this process may still take: Available, within the limits that bind each process alone.
func Usable() int64 {
	available := Available()
	if available == 0 { // the system does not say
		available = math.MaxInt64
	}
	return max(0, min(available, processRoom()))
}
