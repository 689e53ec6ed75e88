package statistical

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
)

// Each element of a row is one command. Eight commands come together, and then the elements that are literal.
const (
	// Command n, from 1 to 251, is the number n - bias. Command 0 is passed over.
	bias          = 100
	largestNumber = 251
	literal       = 253
	allSpaces     = 254
	systemMissing = 255
	eightSpaces   = ' ' * swar.Ones
)

// savPiece has a command for each element of some rows, and its bytes if it is literal.
type savPiece struct {
	commands []uint8
	literals []uint64
	read     cells
	text     []byte
}

var sparePieces = sync.Pool{New: func() any { return &savPiece{} }}

func (s *sav) formatter(batch arrow.RecordBatch, _ int64) output.Formatter {
	return func(out []byte, rows column.Span) ([]byte, error) {
		p := sparePieces.Get().(*savPiece)
		defer sparePieces.Put(p)
		elements := rows.Len() * s.elements
		p.commands = column.Resize(p.commands, (elements+7)/8*8)
		p.literals = column.Resize(p.literals, elements)
		clear(p.commands[elements:])
		for _, c := range s.variables {
			if c.kind == texts {
				p.placeTexts(c, s.elements, c.texts(batch), rows)
			} else {
				c.read(batch, rows, &p.read)
				p.placeNumbers(c, s.elements)
			}
		}
		return p.compress(out), nil
	}
}

func (p *savPiece) placeNumbers(c *savField, stride int) {
	var nulls [256]uint64
	for k, number := range c.missing.written {
		nulls[int(firstSpecial)+k] = math.Float64bits(number)
	}
	nulls[plainNull] = math.Float64bits(-math.MaxFloat64)
	at := c.first
	for i, mark := range p.read.marks {
		stored := chosen(math.Float64bits(p.read.numbers[i]), mark, &nulls)
		p.literals[at] = stored
		p.commands[at] = commandFor(math.Float64frombits(stored))
		if mark == plainNull {
			p.commands[at] = systemMissing
		}
		at += stride
	}
}

func commandFor(number float64) uint8 {
	whole := int64(number)
	command := uint8(whole + bias)
	if uint64(whole+bias-1) >= largestNumber {
		command = literal
	}
	if float64(whole) != number {
		command = literal
	}
	return command
}

// placeTexts fills each segment but the last with its 255 bytes, although it counts for fewer.
func (p *savPiece) placeTexts(c *savField, stride int, textOf func(int) string, rows column.Span) {
	for row := rows.Lo; row < rows.Hi; row++ {
		text := textOf(row)
		at := c.first + (row-rows.Lo)*stride
		for _, width := range c.segments {
			p.text = column.Resize(p.text, elementsOf(width)*element)
			words := swar.Words(p.text)
			column.Fill(words, eightSpaces)
			text = text[copy(p.text[:width], text):]
			for _, word := range words {
				p.literals[at] = word
				p.commands[at] = literal
				if word == eightSpaces {
					p.commands[at] = allSpaces
				}
				at++
			}
		}
	}
}

func (p *savPiece) compress(out []byte) []byte {
	out = slices.Grow(out, len(p.commands)+element*len(p.literals))
	for block, commands := range swar.Words(p.commands) {
		out = binary.LittleEndian.AppendUint64(out, commands)
		for left := swar.Equal(commands, literal*swar.Ones); left != 0; left &= left - 1 {
			out = binary.LittleEndian.AppendUint64(out, p.literals[8*block+bits.TrailingZeros64(left)/8])
		}
	}
	return out
}
