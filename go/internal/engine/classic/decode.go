package classic

import (
	"context"
	"encoding/binary"
	"math"
	"sync"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// maxIndexedBits is the widest packing for which listing every possible value pays.
const maxIndexedBits = 12

var rawBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Read implements engine.Records for any rows of the database.
func (db *database) Read(v *schema.Variable, rows column.Span, into *column.Vector) error {
	c := db.columns[v.Entity][v.Name]
	switch {
	case c.file.problem != "":
		return fault.New(fault.DatabaseOpen, "%s cannot be read: %s", v.FullName(), c.file.problem)
	case c.packed():
		return c.decodePacked(v, rows, into)
	}
	values := into.SetPlain(v.Type)
	width := c.bits / 8
	return c.withFields(v, rows, func(raw []byte) *rowError {
		switch {
		case v.Kind == schema.String:
			return readText(into, raw, width, db.text)
		case c.storage == storageCHR:
			return decodeDigits(values, raw, width, v)
		}
		c.decodeBinary(values, raw, v)
		return nil
	})
}

// eachWindow decodes a whole column piece by piece, for as long as visit asks for more.
func (db *database) eachWindow(ctx context.Context, v *schema.Variable, visit func(*column.Vector) (more bool)) error {
	const windowBits = 1 << 22
	var vector column.Vector
	all := column.Span{Hi: db.Rows(v.Entity)}
	windowRows := max(1, windowBits/db.columns[v.Entity][v.Name].bits)
	for _, rows := range all.Split(windowRows) {
		if err := db.Read(v, rows, &vector); err != nil {
			return err
		}
		if ctx.Err() != nil || !visit(&vector) {
			break
		}
	}
	return ctx.Err()
}

// withFields passes the bytes of whole-byte values to decode, and says where a bad one is.
func (c *storedColumn) withFields(v *schema.Variable, rows column.Span, decode func(raw []byte) *rowError) (err error) {
	buffer := rawBuffers.Get().(*[]byte)
	defer rawBuffers.Put(buffer)
	if *buffer, err = c.file.read(*buffer, rows.Lo*c.bits/8, rows.Len()*c.bits/8, 0); err != nil {
		return err
	}
	if bad := decode(*buffer); bad != nil {
		cause := &badValue{file: c.file.Name, row: rows.Lo + bad.row + 1, reason: bad.reason}
		return fault.New(fault.DatabaseOpen, "%s: %w. `skip_unavailable=True` extracts the other variables",
			v.FullName(), cause)
	}
	return nil
}

func (c *storedColumn) decodePacked(v *schema.Variable, rows column.Span, into *column.Vector) error {
	buffer := rawBuffers.Get().(*[]byte)
	defer rawBuffers.Put(buffer)
	stream, skip, err := c.readPacked(*buffer, rows)
	*buffer = stream
	if err != nil {
		return err
	}
	order := swar.TopFirst
	if c.storage == storagePCK {
		order = swar.TopFirstInWords
	}
	if order == swar.TopFirstInWords && c.bits > 8 {
		swar.SwapWords(stream)
	}
	switch {
	case c.bits <= 8:
		wholeBlocks := (skip + rows.Len() + 7) / 8 * 8 // the unpacker takes eight values at a time
		codes := into.SetSmall(c.allCodes(v), wholeBlocks)
		swar.UnpackTopFirst(codes, stream, c.bits, order)
		if skip > 0 {
			copy(codes, codes[skip:skip+rows.Len()])
		}
		into.Small = codes[:rows.Len()]
	case c.bits <= maxIndexedBits:
		unpack(into.SetIndexed(c.allCodes(v), rows.Len()), stream, c.bits, skip)
	default:
		values := into.SetPlain(v.Type)
		values.Ints = column.Resize(values.Ints, rows.Len())
		unpack(values.Ints, stream, c.bits, skip)
		c.interpret(values, v)
	}
	return nil
}

// allCodes lists what each possible stored number means.
func (c *storedColumn) allCodes(v *schema.Variable) *column.Values {
	cached := &c.meanings.declared
	switch {
	case v.KeptCodes:
		cached = &c.meanings.keptCodes
	case v.KeptMissing:
		cached = &c.meanings.keptMissing
	}
	cached.Do(func() {
		cached.Type = v.Type
		for code := range int64(1) << c.bits {
			cached.Ints = append(cached.Ints, code)
		}
		c.interpret(&cached.Values, v)
	})
	return &cached.Values
}

// decodeBinary reads INT, LNG and DBL.
func (c *storedColumn) decodeBinary(into *column.Values, raw []byte, v *schema.Variable) {
	rows := 8 * len(raw) / c.bits
	if c.storage == storageDBL { // never scaled: its decimals only concern display
		into.Reals = column.Resize(into.Reals, rows)
		for i := range into.Reals {
			into.Reals[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
		}
		markStates(into, into.Reals, 1, v)
		return
	}
	into.Ints = column.Resize(into.Ints, rows)
	var signBit int64
	if c.signed {
		signBit = 1 << (c.bits - 1)
	}
	if c.storage == storageINT {
		for i := range into.Ints {
			into.Ints[i] = extendSign(int64(binary.LittleEndian.Uint16(raw[2*i:])), signBit)
		}
	} else {
		for i := range into.Ints {
			into.Ints[i] = extendSign(int64(binary.LittleEndian.Uint32(raw[4*i:])), signBit)
		}
	}
	c.interpret(into, v)
}

// extendSign reads a number as two's complement, without a branch. With a signBit of 0 it changes nothing.
func extendSign(stored, signBit int64) int64 { return (stored ^ signBit) - signBit }

// interpret turns the stored integers in values.Ints into v's values and states.
func (c *storedColumn) interpret(values *column.Values, v *schema.Variable) {
	markStates(values, values.Ints, codeUnit(v), v)
	if v.Type == column.Float64 {
		scale := math.Pow10(v.Decimals)
		values.Reals = column.Resize(values.Reals, len(values.Ints))
		for i, stored := range values.Ints {
			values.Reals[i] = float64(stored) / scale
		}
		values.Ints = values.Ints[:0]
	}
}

func markStates[T int64 | float64](values *column.Values, stored []T, unit float64, v *schema.Variable) {
	if !v.HasStates {
		return
	}
	values.States = column.Resize(values.States, len(stored))
	clear(values.States)
	// Only a number near a special code can be one, and a division costs more than these comparisons.
	for _, code := range []*float64{v.Missing, v.NotApplicable} {
		if code == nil {
			continue
		}
		near := *code * unit
		for i, number := range stored {
			if math.Abs(float64(number)-near) <= 1 {
				values.States[i] = v.StateOf(float64(number) / unit)
			}
		}
	}
}
