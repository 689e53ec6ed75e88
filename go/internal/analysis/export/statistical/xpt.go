package statistical

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"rxdb/go/internal/analysis/export/output"
)

var sas = &format{
	program:    "SAS",
	reserved:   regexp.MustCompile(`^$`),
	nameBytes:  32,
	labelBytes: 256,
	textBytes:  32767,
	largest:    0x1p252, // 16 to the 63rd
}

// A transport file is made of cards. These are the limits of its version 5, which version 8 lifts.
const (
	card          = 80
	oldNameBytes  = 8
	oldLabelBytes = 40
	oldTextBytes  = 200
	oldVariables  = 9999
)

// SAS writes a transport file: of version 5 where the names and labels fit it, and otherwise of version 8.
func SAS(ctx context.Context, job *output.Job) error { return sas.write(ctx, job, writeXPT) }

type xpt struct {
	*file
	record
	isOld bool
}

func writeXPT(ctx context.Context, f *file) error {
	if err := f.requireLetters(); err != nil {
		return err
	}
	isTooNew := func(c *field) bool {
		return len(c.name) > oldNameBytes || len(c.label) > oldLabelBytes || c.width > oldTextBytes
	}
	x := &xpt{file: f, record: record{order: binary.BigEndian}}
	x.isOld = len(f.fields) <= oldVariables && !slices.ContainsFunc(f.fields, isTooNew)
	rows := &fixedRows{filler: ' '}
	for _, c := range f.fields {
		rows.add(c, xptSlot(c, xptSize(c)))
		if c.tiniest > 0 && c.tiniest < smallestExact {
			f.Note(c.column, "SAS transport files round numbers below 1e-78 to 0")
		}
	}
	if x.isOld {
		widenShortRows(rows)
	}
	x.headers()
	x.describe(rows)
	x.longLabels()
	if x.isOld {
		x.heading("OBS", "", zeros)
	} else {
		x.heading("", "OBSV8", fmt.Sprintf("%15d", f.rows))
	}
	if _, err := f.Write(x.bytes); err != nil {
		return err
	}
	if err := f.WriteRows(ctx, f.table, rows.rowsPerPiece(), rows.formatter); err != nil {
		return err
	}
	lacking := (card - f.rows*int64(rows.size)%card) % card
	_, err := f.Write(bytes.Repeat([]byte{' '}, int(lacking)))
	return err
}

// widenShortRows lets the rows of version 5 be counted. It has no count, and fills its last card with spaces,
// so readers guess: one takes a few spaces for a row, and any eight in a row that fits a card for filling.
func widenShortRows(rows *fixedRows) {
	widened := slices.IndexFunc(rows.fields, func(c *field) bool { return c.kind == texts })
	least := card + 1
	if widened < 0 {
		widened = 0
		least = 8
	}
	if lacking := least - rows.size; lacking > 0 {
		rows.size = least
		rows.slots[widened] = xptSlot(rows.fields[widened], rows.slots[widened].size+lacking)
	}
}

const zeros = "000000000000000000000000000000"

// heading adds the card that begins a section, which each version names in its own way.
func (x *xpt) heading(oldName, name, digits string) {
	if x.isOld {
		name = oldName
	}
	x.text(fmt.Sprintf("HEADER RECORD*******%-8sHEADER RECORD!!!!!!!%s", name, digits))
	x.endCard()
}

func (x *xpt) endCard() { x.padded("", (card-len(x.bytes)%card)%card, ' ') }

func (x *xpt) headers() {
	const release, system, member = "9.4", "rxdb", "DATASET"
	now := strings.ToUpper(time.Now().Format("02Jan06:15:04:05"))
	x.heading("LIBRARY", "LIBV8", zeros)
	x.text(fmt.Sprintf("SAS     SAS     SASLIB  %-8s%-32s%s%s", release, system, now, now))
	x.endCard()
	x.heading("MEMBER", "MEMBV8", "000000000000000001600000000140") // the sizes of what follows, and of a description
	x.heading("DSCRPTR", "DSCPTV8", zeros)
	if x.isOld {
		x.text(fmt.Sprintf("SAS     %-8sSASDATA %-8s%-32s%s%s", member, release, system, now, now))
	} else {
		x.text(fmt.Sprintf("SAS     %-32sSASDATA %-8s%-8s%s%s", member, release, system, now, now))
	}
	x.endCard()
}

// describe adds 140 bytes for each variable.
func (x *xpt) describe(rows *fixedRows) {
	const numeric, character = 1, 2
	x.heading("NAMESTR", "NAMSTV8", fmt.Sprintf("%010d%020d", len(x.fields), 0))
	place := 0
	for i, c := range x.fields {
		kind := numeric
		if c.kind == texts {
			kind = character
		}
		x.int16s(kind, 0, rows.slots[i].size, i+1)
		x.padded(c.name, oldNameBytes, ' ')
		x.padded(c.label, oldLabelBytes, ' ')
		x.padded("", 8, ' ') // no format, with its width, decimals, alignment and a filler
		x.int16s(0, 0, 0, 0)
		x.padded("", 8, ' ') // no informat, with its width and decimals
		x.int16s(0, 0)
		x.int32s(place)
		if x.isOld {
			x.padded("", 52, 0)
		} else {
			x.padded(c.name, 32, ' ')
			x.int16s(len(c.label))
			x.padded("", 18, 0)
		}
		place += rows.slots[i].size
	}
	x.endCard()
}

func (x *xpt) longLabels() {
	isShort := func(c *field) bool { return len(c.label) <= oldLabelBytes }
	long := slices.DeleteFunc(slices.Clone(x.fields), isShort)
	if len(long) == 0 {
		return
	}
	x.heading("", "LABELV8", strconv.Itoa(len(long)))
	for _, c := range long {
		x.int16s(slices.Index(x.fields, c)+1, len(c.name), len(c.label))
		x.text(c.name + c.label)
	}
	x.endCard()
}

// xptSize keeps only the first bytes of an integer, as many as hold it on any of SAS's hosts.
func xptSize(c *field) int {
	if c.kind == texts {
		return max(c.width, 1)
	}
	low, high := c.extent()
	size := 3
	for exact := 0x1p13; size < 8 && (c.kind == reals || max(-low, high) > exact); exact *= 256 {
		size++
	}
	return size
}

func xptSlot(c *field, size int) slot {
	if c.kind == texts {
		return slot{size: size, placeText: copyText}
	}
	place := func(out []byte, stride int, read *cells) {
		var stored [8]byte
		for i, mark := range read.marks {
			binary.BigEndian.PutUint64(stored[:], chosen(ibmDouble(read.numbers[i]), mark, &xptNulls))
			if size == 3 { // a copy of fixed size needs no call
				*(*[3]byte)(out[i*stride:]) = [3]byte(stored[:3])
			} else {
				copy(out[i*stride:], stored[:size])
			}
		}
	}
	return slot{size: size, placeNumbers: place}
}

// xptNulls are a character and then zeros: a point for a plain null, and capitals for the specials.
var xptNulls = func() (nulls [256]uint64) {
	nulls[plainNull] = '.' << 56
	for k := range uint64(letters) {
		nulls[uint64(firstSpecial)+k] = ('A' + k) << 56
	}
	return nulls
}()

// smallestExact is the least size that ibmDouble keeps: 16 to the -65th.
const smallestExact = 0x1p-260

// ibmDouble is a number in IBM's form: a sign, seven bits for a power of 16 plus 64, and a fraction of 56 bits,
// which has room for a double's 53 wherever the power puts them.
func ibmDouble(number float64) uint64 {
	const fractionBits, exponentBias = 52, 1023
	ieee := math.Float64bits(number)
	power := int(ieee>>fractionBits&0x7ff) - exponentBias // the number is 1.fraction times 2 to this
	fraction := ieee&(1<<fractionBits-1) | 1<<fractionBits
	stored := ieee&(1<<63) | uint64(power>>2+65)<<56 | fraction<<(power&3)
	if math.Abs(number) < smallestExact {
		stored = 0
	}
	return stored
}
