package classic

import (
	"context"
	"encoding/binary"
	"math/bits"

	"rxdb/go/internal/column"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/schema"
)

// Count implements engine.Records, by a second pass over the file.
// Narrow packed columns are counted by other code than decodes them.
func (r *records) Count(ctx context.Context, v *schema.Variable, add func(*column.Values, []int64)) error {
	spans, err := engine.RowsOf(r, r.areas, v.Entity)
	if err != nil {
		return err
	}
	c := r.columns[v.Entity][v.Name]
	var windows []engine.Span
	for _, span := range spans {
		windows = append(windows, span.Split(max(1, min(1<<17, 1<<25/max(1, c.bits))))...)
	}
	if c.packed() && c.bits <= maxIndexedBits && c.file.problem == "" {
		counts, err := c.countPacked(ctx, windows)
		if err == nil {
			add(c.allCodes(v), counts)
		}
		return err
	}
	var vector column.Vector
	var dictionary column.Dictionary
	var counts []int64
	for _, window := range windows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.Read(v, window, &vector); err != nil {
			return err
		}
		dictionary.Intern(&vector, window.Len()/4)
		if counts = column.Resize(counts, vector.Values.Len()); vector.Shape == column.Plain {
			column.Fill(counts, 1)
		} else {
			clear(counts)
			for _, entry := range vector.Index {
				counts[entry]++
			}
		}
		add(vector.Values, counts)
	}
	return nil
}

// countPacked counts groups of neighbouring values as one number, and splits the groups at the end.
func (c *storedColumn) countPacked(ctx context.Context, windows []engine.Span) ([]int64, error) {
	buffer := rawBuffers.Get().(*[]byte)
	defer rawBuffers.Put(buffer)
	perGroup := maxIndexedBits / c.bits
	counts, groups := make([]int64, 1<<c.bits), new([1 << maxIndexedBits]uint32)
	for _, window := range windows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		raw, skip, err := c.readPacked(*buffer, window)
		if *buffer = raw; err != nil {
			return nil, err
		}
		words := wordReader{raw, c.storage == storagePCK}
		groupBits := uint(perGroup * c.bits)
		bit, end, drop := uint(skip*c.bits), uint((skip+window.Len())*c.bits), (64-groupBits)&63
		// One load holds at least 33 bits, which is two groups.
		for ; bit+2*groupBits <= end; bit += 2 * groupBits {
			x := words.at(bit)
			groups[x>>drop%(1<<maxIndexedBits)]++
			groups[x<<(groupBits&63)>>drop%(1<<maxIndexedBits)]++
		}
		for ; bit < end; bit += uint(c.bits) {
			counts[words.at(bit)>>(64-c.bits)]++
		}
	}
	for group, n := range groups {
		for i := 0; i < perGroup && n > 0; i++ {
			counts[group>>(i*c.bits)&(len(counts)-1)] += int64(n)
		}
	}
	return counts, nil
}

type wordReader struct {
	raw          []byte
	littleEndian bool
}

// at joins the word that holds a bit with the next one, and shifts that bit to the top.
func (r wordReader) at(bit uint) uint64 {
	x := binary.LittleEndian.Uint64(r.raw[bit/32*4:])
	if r.littleEndian {
		return bits.RotateLeft64(x, 32) << (bit % 32)
	}
	return bits.ReverseBytes64(x) << (bit % 32)
}
