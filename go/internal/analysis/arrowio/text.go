package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"rxdb/go/internal/model/column"
)

// block is how many bytes one move carries, where copy would be a call.
const block = 16

// text lays every row's text end to end, with the offset at which each begins and the last one ends.
func (b *Builder) text(v *column.Vector) (offsetBuffer, textBuffer *memory.Buffer) {
	offsetBuffer, offsets := allocate[uint32](b, v.Len()+1)
	offsets[0] = 0
	ends := offsets[1:]
	switch {
	case v.Shape == column.Plain:
		return offsetBuffer, b.plainText(v, ends)
	case v.InLongRuns():
		return offsetBuffer, b.repeatedText(v, ends)
	}
	return offsetBuffer, b.indexedText(v, ends)
}

// plainText copies text that is laid out already, and where each row ends.
func (b *Builder) plainText(v *column.Vector, ends []uint32) *memory.Buffer {
	copy(ends, v.Values.Ends)
	buffer, text := allocate[byte](b, len(v.Values.Bytes))
	copy(text, v.Values.Bytes)
	return buffer
}

// indexedText lays out each row's entry, and fills in where each row ends.
func (b *Builder) indexedText(v *column.Vector, ends []uint32) *memory.Buffer {
	b.bounds = append(b.bounds[:0], 0)
	b.bounds = append(b.bounds, v.Values.Ends...)
	bounds := b.bounds
	source := v.Values.Bytes
	// First each row's entry stands where its end will.
	if v.Shape == column.Indexed {
		copy(ends, v.Index)
	} else {
		for row, entry := range v.Small {
			ends[row] = uint32(entry)
		}
	}
	size := 0
	for _, entry := range ends {
		size += int(bounds[entry+1] - bounds[entry])
	}
	buffer, text := allocate[byte](b, size+block)
	at := 0
	for row, entry := range ends {
		start := int(bounds[entry])
		length := int(bounds[entry+1] - bounds[entry])
		if length <= block && start+block <= cap(source) {
			moveBlock(text[at:], source[start:start+block]) // the next row overwrites the excess
		} else {
			copy(text[at:], source[start:start+length])
		}
		at += length
		ends[row] = uint32(at)
	}
	return buffer
}

func moveBlock(to, from []byte) { *(*[block]byte)(to) = [block]byte(from) }

// repeatedText lays out text that comes in long runs, and fills in where each row ends.
func (b *Builder) repeatedText(v *column.Vector, ends []uint32) *memory.Buffer {
	size := 0
	row := 0
	for _, end := range v.Runs {
		length := len(v.Values.Text(v.Entry(row)))
		for ; row < int(end); row++ {
			size += length
			ends[row] = uint32(size)
		}
	}
	buffer, text := allocate[byte](b, size)
	at := 0
	for _, end := range v.Runs {
		last := int(end - 1)
		run := text[at:ends[last]]
		fillByDoubling(run, v.Values.Text(v.Entry(last)))
		at += len(run)
	}
	return buffer
}

// fillByDoubling repeats a text until run is full.
func fillByDoubling(run, text []byte) {
	done := copy(run, text)
	for done < len(run) {
		done += copy(run[done:], run[:done])
	}
}
