package parquetio

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/base/swar"
)

// A page is judged by a sample of evenly spaced stretches.
const (
	sampledStretches = 4
	stretchBytes     = 1024
	sampledBytes     = sampledStretches * stretchBytes
)

type sample [sampledStretches][]byte

// worthSearching reports whether a search for repeats may make a page smaller than Huffman coding alone would.
func worthSearching(page []byte) bool {
	if len(page) < sampledBytes {
		return true
	}
	var s sample
	for i := range s {
		s[i] = page[i*len(page)/len(s):][:stretchBytes]
	}
	return s.hasRuns() || s.hasRepeatedPieces()
}

// hasRuns reports whether bytes equal their neighbours more often than they equal distant ones,
// as they do where the members of a household give one answer.
func (s *sample) hasRuns() bool {
	const near, far = 2, stretchBytes / 2 // a code can take two bytes
	var nearMatches, farMatches int
	for _, stretch := range s {
		for at := 0; at < far; at += 8 {
			word := swar.Load(stretch, at)
			nearMatches += bits.OnesCount64(swar.Equal(word, swar.Load(stretch, at+near)))
			farMatches += bits.OnesCount64(swar.Equal(word, swar.Load(stretch, at+far)))
		}
	}
	const compared = sampledStretches * far
	return nearMatches-farMatches > compared/8
}

// hasRepeatedPieces finds long runs and short cycles. Shorter pieces would repeat by chance.
func (s *sample) hasRepeatedPieces() bool {
	const pieceSize, slots = 32, 512
	var seen [slots]uint32
	repeats := 0
	for _, stretch := range s {
		for piece := range slices.Chunk(stretch, pieceSize) {
			hash := xxh3.Hash(piece)
			slot := &seen[hash%slots]
			if *slot == uint32(hash>>32) {
				repeats++
			}
			*slot = uint32(hash >> 32)
		}
	}
	return repeats > sampledBytes/pieceSize/8
}
