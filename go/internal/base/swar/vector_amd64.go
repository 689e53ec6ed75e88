package swar

import "golang.org/x/sys/cpu"

// Each function of the _amd64 files does as much of its job as whole vectors cover, and says how much.
// The caller does the rest, which on other processors is all.

// useVectors is a variable so that tests can run both ways.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// vectorBytes is the size of an AVX2 register.
const vectorBytes = 32

// wholeVectors is how many of n values the vector code takes, if it takes them so many at a time.
func wholeVectors(n, atATime int) int {
	if !useVectors {
		return 0
	}
	return n - n%atATime
}
