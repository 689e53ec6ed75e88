package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/huff0"
)

// The zstd encoder cannot be told to skip its search for repeats, so this file puts the output of its
// Huffman coder into a frame. The layout is that of RFC 8878, section 3.1.1.
const (
	frameMagic = 0xFD2FB528
	// frameDescriptor announces one segment, a size of four bytes and a checksum.
	frameDescriptor = 0xA4
	largestBlock    = 128 << 10

	rawBlock, compressedBlock = 0, 2
	// huffmanLiterals says that a table and four streams follow, with sizes of 18 bits.
	huffmanLiterals    = 2 | 3<<2
	literalsHeaderSize = 5
	noSequences        = 0
)

func (c *compressor) appendHuffmanFrame(dst, page []byte, cuts []int) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, frameMagic)
	dst = append(dst, frameDescriptor)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(page)))
	done := 0
	for _, end := range append(cuts, len(page)) {
		for block := range slices.Chunk(page[done:end], largestBlock) {
			done += len(block)
			dst = c.appendBlock(dst, block, done == len(page))
		}
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(xxhash.Sum64(page)))
}

// appendBlock writes a block of literals alone, or a raw one where coding them would not pay.
func (c *compressor) appendBlock(dst, block []byte, last bool) []byte {
	literals := c.huffmanCode(block)
	size := literalsHeaderSize + len(literals) + 1
	if literals == nil || size >= len(block) {
		dst = appendBlockHeader(dst, rawBlock, len(block), last)
		return append(dst, block...)
	}
	dst = appendBlockHeader(dst, compressedBlock, size, last)
	header := huffmanLiterals | uint64(len(block))<<4 | uint64(len(literals))<<22
	dst = appendLowBytes(dst, header, literalsHeaderSize)
	dst = append(dst, literals...)
	return append(dst, noSequences)
}

// huffmanCode returns nil for a block that is too short, too even or all one byte.
func (c *compressor) huffmanCode(block []byte) []byte {
	const shortest = 256
	if len(block) < shortest {
		return nil
	}
	c.huffman.Reuse = huff0.ReusePolicyNone
	literals, _, err := huff0.Compress4X(block, &c.huffman)
	if err != nil {
		return nil
	}
	return literals
}

func appendBlockHeader(dst []byte, kind, size int, last bool) []byte {
	header := uint64(size<<3 | kind<<1)
	if last {
		header |= 1
	}
	return appendLowBytes(dst, header, 3)
}
