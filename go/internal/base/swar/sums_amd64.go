package swar

import (
	"bytes"
	"slices"
)

// AVX2 has no fast way to add into a table. So the weights are split into planes of one byte for each row,
// and each code gets a pass that adds up the bytes of its rows, 32 at a time. That pays for a few codes.
const (
	mostCodesByPlane = 18
	mostPasses       = 10
	weightPlanes     = (64 - TallyBits) / 8
	// blockRows keeps a block in the first cache, and its sums within lanes of 15 bits.
	blockRows = 2048
	noCode    = 0xFF
)

// weightBlock has the bytes of each weight above its TallyBits.
type weightBlock [weightPlanes][blockRows / 8]uint64

// placePlanes has each row's number in its block: the low byte, and the high one.
var placePlanes = func() (places [2][blockRows]uint8) {
	for row := range blockRows {
		places[0][row] = uint8(row)
		places[1][row] = uint8(row >> 8)
	}
	return places
}()

// planeSums is what one pass finds in a block.
type planeSums struct {
	weights [weightPlanes]uint32
	places  [2]uint32
	rows    uint32
}

// planes is Weights.OfRow in another order. It is made when first needed.
type planes struct {
	blocks []weightBlock
	total  uint64
	// Room for one column:
	places    [mostCodesByPlane]uint64
	lastCodes [blockRows]uint8
}

func (p *planes) reset() { p.blocks = p.blocks[:0] }

func (p *planes) split(weights []uint64) {
	p.total = Sum(weights)
	wholeWords := weights[:(len(weights)+7)/8*8] // no code picks the rows beyond
	for rows := range slices.Chunk(wholeWords, blockRows) {
		p.blocks = slices.Grow(p.blocks, 1)[:len(p.blocks)+1]
		p.blocks[len(p.blocks)-1].fill(rows)
	}
}

// fill turns eight weights at a time about their diagonal, as storing single bytes is several times slower.
func (b *weightBlock) fill(weights []uint64) {
	const halves, quarters, eighths = 0x00000000FFFFFFFF, 0x0000FFFF0000FFFF, 0x00FF00FF00FF00FF
	for row := 0; row < len(weights); row += 8 {
		eight := (*[8]uint64)(weights[row : row+8])
		w0, w4 := exchange(eight[0], eight[4], halves, 32)
		w1, w5 := exchange(eight[1], eight[5], halves, 32)
		w2, w6 := exchange(eight[2], eight[6], halves, 32)
		w3, w7 := exchange(eight[3], eight[7], halves, 32)
		_, w2 = exchange(w0, w2, quarters, 16)
		_, w3 = exchange(w1, w3, quarters, 16)
		w4, w6 = exchange(w4, w6, quarters, 16)
		w5, w7 = exchange(w5, w7, quarters, 16)
		_, w3 = exchange(w2, w3, eighths, 8)
		w4, w5 = exchange(w4, w5, eighths, 8)
		w6, w7 = exchange(w6, w7, eighths, 8)
		word := row / 8
		b[0][word], b[1][word], b[2][word], b[3][word], b[4][word] = w3, w4, w5, w6, w7
	}
}

// exchange swaps the masked bits of y with those that lie so many places higher in x.
func exchange(x, y, mask uint64, places uint) (uint64, uint64) {
	differing := (x>>places ^ y) & mask
	return x ^ differing<<places, y ^ differing
}

// totalByPlane does nothing, and returns nil, where going row by row is faster.
func (w *Weights) totalByPlane(totals []uint64, codes []uint8) (places []uint64) {
	if !useVectors || len(totals) > mostCodesByPlane || len(codes) < blockRows {
		return nil
	}
	others := otherCodes(codes, len(totals))
	if len(others) > mostPasses {
		return nil
	}
	if len(w.blocks) == 0 {
		w.split(w.OfRow)
	}
	places = w.places[:len(totals)]
	clear(places)
	clear(totals)
	// The first row's code needs no pass: it has what the others leave.
	first := codes[0]
	rows := uint64(len(codes))
	totals[first] = w.total
	places[first] = rows * (rows - 1) / 2
	for i := range w.blocks {
		ofBlock := w.wholeBlock(codes[i*blockRows:])
		for _, code := range others {
			total, place := w.blocks[i].totalOf(code, ofBlock, i*blockRows)
			totals[code] += total
			totals[first] -= total
			places[code] += place
			places[first] -= place
		}
	}
	return places
}

// otherCodes lists those that occur, but for the first row's.
func otherCodes(codes []uint8, possible int) []uint8 {
	others := make([]uint8, 0, possible)
	for code := range uint8(possible) {
		if code != codes[0] && bytes.IndexByte(codes, code) >= 0 {
			others = append(others, code)
		}
	}
	return others
}

// wholeBlock is the first block of some codes, filled up if they end within it.
func (p *planes) wholeBlock(codes []uint8) *[blockRows]uint8 {
	if len(codes) >= blockRows {
		return (*[blockRows]uint8)(codes)
	}
	for row := copy(p.lastCodes[:], codes); row < blockRows; row++ {
		p.lastCodes[row] = noCode
	}
	return &p.lastCodes
}

func (b *weightBlock) totalOf(code uint8, codes *[blockRows]uint8, firstRow int) (total, places uint64) {
	var sums planeSums
	sumPlanesAVX2(&sums, codes, code, b, &placePlanes)
	total = uint64(sums.rows)
	for plane, sum := range sums.weights {
		total += uint64(sum) << (TallyBits + 8*plane)
	}
	inBlock := uint64(sums.places[0]) + uint64(sums.places[1])<<8
	return total, inBlock + uint64(sums.rows)*uint64(firstRow)
}

//go:noescape
func sumPlanesAVX2(
	sums *planeSums, codes *[blockRows]uint8, code uint8, weights *weightBlock, places *[2][blockRows]uint8,
)
