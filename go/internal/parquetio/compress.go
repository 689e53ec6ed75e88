package parquetio

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"rxdb/go/internal/swar"
)

// compressor makes zstd frames, whose checksums let any reader notice a damaged page.
type compressor struct {
	encoder *zstd.Encoder
	huffman huff0.Scratch
	frame   []byte
}

// compress uses zstd's fastest level. Higher ones gain nothing on census pages.
func (c *compressor) compress(page []byte) []byte {
	if c.encoder == nil {
		c.encoder, _ = zstd.NewWriter(nil, // fails only on bad options
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(1),
			zstd.WithZeroFrames(true), zstd.WithWindowSize(1<<20))
	}
	c.frame = c.encoder.EncodeAll(page, c.frame[:0])
	return bytes.Clone(c.frame)
}

// compressCodes compresses sections of bit-packed codes, which end at the given places.
//
// Answers vary from one record to the next, so looking for repeats takes most of
// the time and finds little. Unless the page has long ones, each section is only
// Huffman-coded, by a table of its own. That is smaller too.
func (c *compressor) compressCodes(page []byte, ends ...int) []byte {
	const smallestWorthIt, blockSize = 4096, 128 << 10
	if len(page) < smallestWorthIt || hasRepeats(page) {
		return c.compress(page)
	}
	// RFC 8878: the magic number; one segment with a four-byte size and a checksum; blocks; the checksum.
	c.frame = binary.LittleEndian.AppendUint32(append(c.frame[:0], 0x28, 0xB5, 0x2F, 0xFD, 0xA4), uint32(len(page)))
	start := 0
	for _, end := range append(ends, len(page)) {
		for ; start < end; start += min(end-start, blockSize) {
			block := page[start:min(end, start+blockSize)]
			c.appendBlock(block, start+len(block) == len(page))
		}
	}
	return bytes.Clone(binary.LittleEndian.AppendUint32(c.frame, uint32(xxhash.Sum64(page))))
}

// appendBlock writes a block of literals without sequences, or a raw one where that is smaller.
func (c *compressor) appendBlock(block []byte, last bool) {
	const raw, compressed, overhead = 0, 2, 6
	header := func(kind, size int) {
		if size = size<<3 | kind<<1; last {
			size |= 1
		}
		c.frame = append(c.frame, byte(size), byte(size>>8), byte(size>>16))
	}
	c.huffman.Reuse = huff0.ReusePolicyNone
	literals, _, err := huff0.Compress4X(block, &c.huffman)
	if err != nil || len(block) < 256 || len(literals)+overhead >= len(block) {
		header(raw, len(block))
		c.frame = append(c.frame, block...)
		return
	}
	header(compressed, len(literals)+overhead)
	const fourStreamsWith18BitSizes = 3 << 2
	sizes := uint64(compressed|fourStreamsWith18BitSizes) | uint64(len(block))<<4 | uint64(len(literals))<<22
	c.frame = binary.LittleEndian.AppendUint64(c.frame, sizes)[:len(c.frame)+5]
	c.frame = append(append(c.frame, literals...), 0)
}

// hasRepeats samples stretches of a page for words that have come before.
func hasRepeats(page []byte) bool {
	const stretches, length = 4, 256
	words := swar.Words(page)
	var seen [4096]uint64
	repeats, sampled := 0, 0
	for i := range stretches {
		stretch := words[i*len(words)/stretches : (i+1)*len(words)/stretches]
		for _, x := range stretch[:min(length, len(stretch))] {
			slot := &seen[x*0x9E3779B97F4A7C15>>52]
			if sampled++; *slot == x {
				repeats++
			}
			*slot = x
		}
	}
	return repeats > sampled/4
}
