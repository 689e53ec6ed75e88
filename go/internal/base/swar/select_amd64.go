package swar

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
