package parquetio

import (
	"bytes"

	"github.com/klauspost/compress/zstd"
)

// compressor makes zstd frames, whose checksums let any reader notice a damaged page.
type compressor struct {
	encoder *zstd.Encoder
	frame   []byte
}

// compress uses zstd's fastest level. Higher ones gain nothing on census pages.
func (c *compressor) compress(page []byte) []byte {
	if c.encoder == nil {
		c.encoder, _ = zstd.NewWriter(nil, // fails only on bad options
			zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithAllLitEntropyCompression(true),
			zstd.WithEncoderConcurrency(1),
			zstd.WithZeroFrames(true),
			zstd.WithWindowSize(1<<20),
		)
	}
	c.frame = c.encoder.EncodeAll(page, c.frame[:0])
	return bytes.Clone(c.frame)
}
