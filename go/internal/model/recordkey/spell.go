package recordkey

import (
	"encoding/binary"
	"slices"

	"rxdb/go/internal/model/column"
)

// KeySize is the length of each key.
func (s *Stretch) KeySize() int { return len(s.Head) + s.TailSize }

// AppendKey spells the key that has one of Tails.
func (s *Stretch) AppendKey(text []byte, tail int) []byte {
	text = append(text, s.Head...)
	return binary.LittleEndian.AppendUint32(text, s.Tails[tail])[:len(text)+s.TailSize]
}

// appendKeys spells the key of each of Tails, end to end.
func (s *Stretch) appendKeys(text []byte) []byte {
	const block = 16 // a copy of this fixed size is one instruction
	headSize, keySize := len(s.Head), s.KeySize()
	at := len(text)
	end := at + keySize*len(s.Tails)
	text = slices.Grow(text, end-at+block+tailDigits)[:end+block+tailDigits]
	var shortHead [block]byte
	copy(shortHead[:], s.Head)
	for _, tail := range s.Tails {
		if headSize <= block {
			*(*[block]byte)(text[at : at+block]) = shortHead
		} else {
			copy(text[at:], s.Head)
		}
		binary.LittleEndian.PutUint32(text[at+headSize:at+headSize+tailDigits], tail)
		at += keySize
	}
	return text[:end]
}

// Spell adds the keys to a list of texts. The numbers of each scope must be consecutive.
func (c *Column) Spell(into *column.Values) {
	into.Ends = slices.Grow(into.Ends, c.Len())
	for i := range c.Stretches {
		s := &c.Stretches[i]
		start, size := uint32(len(into.Bytes)), uint32(s.KeySize())
		into.Bytes = s.appendKeys(into.Bytes)
		ends := into.Ends[len(into.Ends):][:len(s.Tails)]
		for key := range ends {
			start += size
			ends[key] = start
		}
		into.Ends = into.Ends[:len(into.Ends)+len(ends)]
	}
}
