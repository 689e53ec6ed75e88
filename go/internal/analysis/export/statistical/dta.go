package statistical

import (
	"context"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/fault"
)

var stata = &format{
	program:         "Stata",
	reserved:        regexp.MustCompile(`^(byte|double|float|if|in|int|long|str\d*|strL|using|with)$`),
	nameBytes:       32,
	labelBytes:      60_000, // in a note
	valueLabelBytes: 32000,
	textBytes:       2_000_000_000,
	largest:         0x1p1023,
}

// The sizes of format 118.
const (
	dtaNameSize        = 129
	dtaFormatSize      = 57
	dtaLabelSize       = 321
	dtaLabelCharacters = 80
	dtaMostVariables   = 32767
	dtaMostLabels      = 65536
)

// Stata writes a .dta file of format 118, which every edition reads from version 14 on.
func Stata(ctx context.Context, job *output.Job) error { return stata.write(ctx, job, writeDTA) }

// dta is a file being written. Its sections are tagged, and a map near the start says where each is.
type dta struct {
	*file
	record
	storages []dtaStorage
	sets     [][]dtaLabel
	// sections are the offsets for the map, and written is the bytes that have left the record.
	sections []int64
	written  int64
}

func writeDTA(ctx context.Context, f *file) error {
	if len(f.fields) > dtaMostVariables {
		return fault.New(fault.Usage, "a .dta file holds %d variables; take fewer columns", dtaMostVariables)
	}
	if err := f.requireLetters(); err != nil {
		return err
	}
	d := &dta{file: f, record: record{order: binary.LittleEndian}}
	rows := &fixedRows{}
	for i, c := range f.fields {
		d.storages = append(d.storages, storageOf(c))
		d.sets = append(d.sets, d.labelSet(c))
		rows.add(c, d.storages[i].slot(i))
	}
	mapAt := d.describe()
	d.begin("<data>")
	if err := d.flush(); err != nil {
		return err
	}
	if err := f.WriteRows(ctx, f.table, rows.rowsPerPiece(), rows.formatter); err != nil {
		return err
	}
	d.written += f.rows * int64(rows.size)
	d.text("</data>")
	if err := d.writeLongTexts(ctx); err != nil {
		return err
	}
	d.valueLabels()
	d.begin("</stata_dta>")
	d.begin("")
	if err := d.flush(); err != nil {
		return err
	}
	for _, offset := range d.sections {
		d.int64(offset)
	}
	_, err := f.File.WriteAt(d.bytes, mapAt)
	return output.CannotWrite(err)
}

// begin opens a section.
func (d *dta) begin(tag string) {
	d.sections = append(d.sections, d.written+int64(len(d.bytes)))
	d.text(tag)
}

func (d *dta) flush() error {
	_, err := d.Write(d.bytes)
	d.written += int64(len(d.bytes))
	d.bytes = d.bytes[:0]
	return err
}

// describe adds all that comes before the rows, and returns where the map's offsets go.
func (d *dta) describe() (mapAt int64) {
	const offsets = 14
	d.begin("<stata_dta><header><release>118</release><byteorder>LSF</byteorder><K>")
	d.int16s(len(d.fields))
	d.text("</K><N>")
	d.int64(d.rows)
	d.text("</N><label>\x00\x00</label>")
	d.text("<timestamp>\x11" + time.Now().Format("02 Jan 2006 15:04") + "</timestamp></header>")
	d.begin("<map>")
	mapAt = int64(len(d.bytes))
	d.padded("", 8*offsets, 0)
	d.text("</map>")
	d.section("variable_types", func(i int, _ *field) { d.int16s(d.storages[i].code) })
	d.section("varnames", func(_ int, c *field) { d.padded(c.name, dtaNameSize, 0) })
	d.begin("<sortlist>")
	d.padded("", 2*(len(d.fields)+1), 0)
	d.text("</sortlist>")
	d.section("formats", func(_ int, c *field) { d.padded(displayFormat(c), dtaFormatSize, 0) })
	d.section("value_label_names", func(i int, _ *field) { d.padded(d.setName(i), dtaNameSize, 0) })
	d.section("variable_labels", func(_ int, c *field) { d.padded(shownLabel(c), dtaLabelSize, 0) })
	d.section("characteristics", func(_ int, c *field) { d.addNotes(c) })
	return mapAt
}

// section has one part for each field.
func (d *dta) section(name string, add func(i int, c *field)) {
	d.begin("<" + name + ">")
	for i, c := range d.fields {
		add(i, c)
	}
	d.text("</" + name + ">")
}

func displayFormat(c *field) string {
	switch c.kind {
	case texts:
		return fmt.Sprintf("%%%ds", min(max(c.width, 9), 60))
	case integers:
		return fmt.Sprintf("%%%d.0g", max(c.digits()+2, 8))
	}
	return fmt.Sprintf("%%%d.0g", max(c.digits()+2, 10))
}

// shownLabel is as much of a label as Stata takes. A note has the whole.
func shownLabel(c *field) string {
	characters := []rune(c.label)
	return string(characters[:min(len(characters), dtaLabelCharacters)])
}

// addNotes keeps what has no other place: a long label, each special's own code, and that a variable is the weight.
func (d *dta) addNotes(c *field) {
	var notes []string
	if shownLabel(c) != c.label {
		d.Note(c.column, "variable labels are cut to Stata's 80 characters, and a note of each has the whole")
		notes = append(notes, c.label)
	}
	for k, s := range c.specials {
		if s.code != "" && c.kind != texts {
			notes = append(notes, fmt.Sprintf(".%c = %s", letter(k), s.code))
		}
	}
	if c.column == d.Table.Weight {
		notes = append(notes, "[pweight="+c.name+"]")
	}
	if len(notes) == 0 {
		return
	}
	for n, note := range slices.Insert(notes, 0, strconv.Itoa(len(notes))) {
		d.text("<ch>")
		d.int32s(2*dtaNameSize + len(note) + 1)
		d.padded(c.name, dtaNameSize, 0)
		d.padded(fmt.Sprint("note", n), dtaNameSize, 0)
		d.text(note + "\x00</ch>")
	}
}

// writeLongTexts reads the table once more, if it has texts that are too long to lie in their rows.
func (d *dta) writeLongTexts(ctx context.Context) error {
	d.begin("<strls>")
	defer d.text("</strls>")
	if !slices.ContainsFunc(d.storages, dtaStorage.isLongText) {
		return nil
	}
	var before int64
	for batch, err := range d.Batches(ctx, d.table, "writing long texts") {
		if err != nil {
			return err
		}
		for row := range int(batch.NumRows()) {
			for i, c := range d.fields {
				if d.storages[i].isLongText() {
					d.addLongText(i, before+int64(row), c.texts(batch)(row))
				}
			}
		}
		before += batch.NumRows()
		if err := d.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (d *dta) addLongText(variable int, row int64, text string) {
	const endsWithNUL = "\x82"
	if text == "" {
		return
	}
	d.text("GSO")
	d.int32s(variable + 1)
	d.int64(row + 1)
	d.text(endsWithNUL)
	d.counted(text + "\x00")
}
