package column

import (
	"math"

	"github.com/zeebo/xxh3"
)

// Hash is the 64-bit hash of entry i that the dataset fingerprint is defined on.
func (v *Values) Hash(i int) uint64 {
	switch state := v.State(i); {
	case state != Valid:
		return nullHashes[state]
	case v.Type == Text:
		return xxh3.Hash(v.Text(i))
	case v.Type == Float64:
		return Mix(realBits(v.Reals[i]))
	}
	return Mix(uint64(v.Ints[i]))
}

// Hashes returns the Hash of every entry, in buffer's memory if it fits.
func (v *Values) Hashes(buffer []uint64) []uint64 {
	hashes := Resize(buffer, v.Len())
	for i, number := range v.Ints {
		hashes[i] = Mix(uint64(number))
	}
	for i, number := range v.Reals {
		hashes[i] = Mix(realBits(number))
	}
	text := v.Bytes
	start := uint32(0)
	for i, end := range v.Ends {
		hashes[i] = xxh3.Hash(text[start:end])
		start = end
	}
	for i, state := range v.States {
		if state != Valid {
			hashes[i] = nullHashes[state]
		}
	}
	return hashes
}

var nullHashes = [3]uint64{
	Missing:       xxh3.HashStringSeed(StateNames[Missing], 1),
	NotApplicable: xxh3.HashStringSeed(StateNames[NotApplicable], 1),
}

// Mix is SplitMix64's step. It is one-to-one.
func Mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// realBits gives one form to the two zeros, and one to all NaNs.
func realBits(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return 0x7FF8000000000000
	}
	return math.Float64bits(x)
}
