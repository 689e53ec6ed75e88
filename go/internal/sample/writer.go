package sample

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// entityWriter appends blocks of records to an entity's pointer and column files.
type entityWriter struct {
	pointers *os.File
	columns  []*columnWriter
	rows     uint32
}

func (w *entityWriter) create(folder string, level entity, seed uint64) (err error) {
	if w.pointers, err = os.Create(filepath.Join(folder, level.pointerFile())); err != nil {
		return err
	}
	for _, v := range level.variables {
		file, err := os.Create(filepath.Join(folder, level.columnFile(v)))
		if err != nil {
			return err
		}
		// Each column has its own stream of random numbers, so the order of writing does not matter.
		stream := fnv.New64()
		stream.Write([]byte(v.name))
		w.columns = append(w.columns, &columnWriter{
			variable: v,
			file:     file,
			answers:  answerUrn(v),
			rng:      *rand.NewPCG(seed, stream.Sum64()),
		})
	}
	_, err = w.pointers.Write(make([]byte, 4))
	return err
}

func (w *entityWriter) appendPointers(block *records) error {
	pointers := make([]byte, 0, 4*len(block.perParent))
	for _, n := range block.perParent {
		w.rows += n
		pointers = binary.LittleEndian.AppendUint32(pointers, w.rows)
	}
	_, err := w.pointers.Write(pointers)
	return err
}

func (w *entityWriter) close() (err error) {
	if w.pointers != nil {
		err = w.pointers.Close()
	}
	for _, column := range w.columns {
		err = errors.Join(err, column.close())
	}
	return err
}

// columnWriter draws one variable's answers and packs them as PCK.
type columnWriter struct {
	variable
	file    *os.File
	answers *urn
	rng     rand.PCG
	pending uint64 // holds the last bits, which do not yet fill a word
	bits    int
	buffer  []byte
}

func (c *columnWriter) append(block *records) error {
	const drawsPerNumber = 4
	// Local copies stay in registers.
	out := c.buffer[:0]
	pending, bits := c.pending, c.bits
	width := c.width()
	facts := block.facts[c.fact]
	askedOf := c.askedOf
	notApplicable := c.notApplicable()
	var random uint64
	for row, traits := range block.traits {
		var value uint32
		if c.fact != drawn {
			value = facts[row]
		} else {
			if row%drawsPerNumber == 0 {
				random = c.rng.Uint64()
			}
			value = c.answers[random%urnSize]
			random >>= urnBits
		}
		if traits&askedOf != askedOf {
			value = notApplicable
		}
		pending = pending<<width | uint64(value)
		bits += width
		if bits >= 32 {
			bits -= 32
			out = binary.LittleEndian.AppendUint32(out, uint32(pending>>bits))
		}
	}
	c.buffer = out
	c.pending, c.bits = pending, bits
	_, err := c.file.Write(out)
	return err
}

func (c *columnWriter) close() (err error) {
	if c.bits > 0 {
		lastWord := uint32(c.pending << (32 - c.bits))
		_, err = c.file.Write(binary.LittleEndian.AppendUint32(nil, lastWord))
	}
	return errors.Join(err, c.file.Close())
}
