package swar

import "golang.org/x/sys/cpu"

// Each function here does as much of its job as whole vectors cover, and says how much.
// The caller does the rest, which on other processors is all.

// useVectors is a variable so that tests can run both ways.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// unpackPlan turns the bytes of 32 values into one byte each. Each half of a vector takes 16 values, in two rounds.
// A round gathers the two bytes that hold each value, multiplies to raise it to their top, and shifts it down.
type unpackPlan struct {
	gather     [2][32]uint8
	raise      [2][16]uint16
	lower      [2]uint64
	secondHalf uint64 // where the upper half's bytes start
	stride     uint64
}

var unpackPlans = func() (plans [orders][9]unpackPlan) {
	for order := range orders {
		for width := 1; width <= 8; width++ {
			plans[order][width] = planUnpack(order, width)
		}
	}
	return plans
}()

func planUnpack(order Order, width int) unpackPlan {
	const none = 0x80 // gathers a zero
	plan := unpackPlan{stride: uint64(4 * width)}
	plan.lower[0] = uint64(16 - width)
	plan.secondHalf = uint64(2 * width / 4 * 4) // at a whole word
	for value := range 32 {
		half, round, place := value/16, value%16/8, value%8
		bit := value*width - half*8*int(plan.secondHalf)
		source := func(offset int) uint8 {
			if order == TopFirstInWords {
				offset ^= 3
			}
			if offset >= 16 {
				return none
			}
			return uint8(offset)
		}
		pair := plan.gather[round][16*half+2*place:]
		raise := bit % 8
		pair[0], pair[1] = source(bit/8+1), source(bit/8)
		if order == lowFirst {
			raise = 16 - width - bit%8
			pair[0], pair[1] = pair[1], pair[0]
		}
		plan.raise[round][8*half+place] = 1 << raise
	}
	return plan
}

func unpackVectors(out, data []byte, width int, order Order) (values int) {
	const readBeyond = 16
	blocks := min(len(out)/32, (len(data)-readBeyond)/(4*width))
	if !useVectors || blocks <= 0 {
		return 0
	}
	unpackAVX2(&out[0], &data[0], blocks, &unpackPlans[order][width])
	return 32 * blocks
}

//go:noescape
func unpackAVX2(out, data *byte, blocks int, plan *unpackPlan)

// For each bitmap byte, gatherings lists the places of its set bits. scatterings has, at each such place,
// how many are before it, and elsewhere a byte with its top bit set.
var gatherings, scatterings = func() (gatherings, scatterings [256][8]uint8) {
	for mask := range gatherings {
		kept := uint8(0)
		for place := range uint8(8) {
			scatterings[mask][place] = 0x80
			if mask>>place&1 == 1 {
				gatherings[mask][kept] = place
				scatterings[mask][place] = kept
				kept++
			}
		}
	}
	return gatherings, scatterings
}()

func compressVectors(out, values, bitmap []byte) (words, kept int) {
	words = len(values) / 8
	if !useVectors || words == 0 {
		return 0, 0
	}
	_, _ = out[8*words-1], bitmap[words-1]
	return words, compressAVX2(&out[0], &values[0], &bitmap[0], words, &gatherings)
}

//go:noescape
func compressAVX2(out, values, bitmap *byte, words int, gatherings *[256][8]uint8) (kept int)

// expandVectors needs eight bytes to spare after the values of dense.
func expandVectors(out, dense, bitmap []byte) (words, used int) {
	words = len(out) / 8
	if !useVectors || words == 0 || CountBits(bitmap[:words])+8 > len(dense) {
		return 0, 0
	}
	return words, expandAVX2(&out[0], &dense[0], &bitmap[0], words, &scatterings)
}

//go:noescape
func expandAVX2(out, dense, bitmap *byte, words int, scatterings *[256][8]uint8) (used int)
