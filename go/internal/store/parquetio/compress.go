package parquetio

import (
	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// compressor makes zstd frames, whose checksums let any reader notice a damaged page.
type compressor struct {
	encoder *zstd.Encoder
	huffman huff0.Scratch
	frame   []byte
	slabs   slabs
}

// Pattern is what a page is likely to be like.
type Pattern int

const (
	// Repeating pages have the same runs of bytes again and again, as text and counting numbers do.
	Repeating Pattern = iota
	// Irregular pages vary from one record to the next, as answers and the sizes of households do.
	// A search for repeats would take most of the time, and find little.
	Irregular
)

// compress makes a frame of a page. If it is as Irregular as expected, each section
// between the cuts is only Huffman-coded, by a table of its own.
func (c *compressor) compress(page []byte, pattern Pattern, cuts []int) []byte {
	if pattern == Repeating || worthSearching(page) {
		c.frame = c.appendSearchedFrame(c.frame[:0], page)
	} else {
		c.frame = c.appendHuffmanFrame(c.frame[:0], page, cuts)
	}
	return c.slabs.keep(c.frame)
}

// appendSearchedFrame uses zstd's fastest level. Higher ones gain nothing on census pages.
func (c *compressor) appendSearchedFrame(dst, page []byte) []byte {
	if c.encoder == nil {
		c.encoder, _ = zstd.NewWriter(nil, // fails only on bad options
			zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderConcurrency(1),
			zstd.WithZeroFrames(true),
			zstd.WithWindowSize(1<<20),
		)
	}
	return c.encoder.EncodeAll(page, dst)
}
