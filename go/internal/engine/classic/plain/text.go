package plain

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/transform"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// storedField is the bytes of a field of a CHR file, and the rows that have them.
type storedField struct {
	hash  uint64
	bytes []byte
	cell
}

// fieldSlots is how many distinct fields can be counted as they are stored, and so decoded once.
func fieldSlots(width int) int {
	const most, mostBytes = 1 << 12, 1 << 20
	return max(1, min(most, mostBytes/width))
}

// addField counts a field in its slot. If another has taken that, it is decoded on its own.
func (t *tally) addField(field []byte, place uint64) error {
	hash := xxh3.Hash(field)
	slot := &t.fields[uint32(hash)%uint32(len(t.fields))]
	switch {
	case slot.rows == 0:
		slot.hash = hash
		slot.bytes = bytes.Clone(field)
	case slot.hash != hash || !bytes.Equal(slot.bytes, field):
		return t.decodeField(field, oneRowAt(place))
	}
	slot.add(oneRowAt(place))
	return nil
}

// addCountedFields decodes those in the slots.
func (t *tally) addCountedFields() error {
	for _, slot := range t.fields {
		if slot.rows == 0 {
			continue
		}
		if err := t.decodeField(slot.bytes, slot.cell); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) decodeField(field []byte, rows cell) error {
	if t.variable.Kind == schema.String {
		return t.addText(field, rows)
	}
	return t.addDigits(field, rows)
}

func withoutPadding(field []byte) []byte {
	const eightSpaces = 0x2020202020202020
	for len(field) >= 8 && binary.BigEndian.Uint64(field[len(field)-8:]) == eightSpaces {
		field = field[:len(field)-8]
	}
	for len(field) > 0 && (field[len(field)-1] == ' ' || field[len(field)-1] == 0) {
		field = field[:len(field)-1]
	}
	return field
}

// addText drops the padding. A NUL within the text is a space.
func (t *tally) addText(field []byte, rows cell) (err error) {
	field = withoutPadding(field)
	var allBits byte
	for i, b := range field {
		if b == 0 {
			field[i] = ' '
		}
		allBits |= b
	}
	if allBits < 128 {
		t.singles.Bytes = append(t.singles.Bytes, field...)
	} else {
		t.singles.Bytes, _, err = transform.Append(t.decoder, t.singles.Bytes, field)
	}
	t.singles.EndText()
	t.note(rows)
	return err
}

// addDigits reads a number that is stored as text. A blank is missing, and a written point outranks implied decimals.
func (t *tally) addDigits(field []byte, rows cell) error {
	text := string(bytes.Trim(field, " \x00"))
	if text == "" {
		t.singles.AppendNull(column.Missing)
		t.note(rows)
		return nil
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		t.addCode(uint64(whole), rows)
		return nil
	}
	written, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	t.addReal(written, rows)
	return err
}
