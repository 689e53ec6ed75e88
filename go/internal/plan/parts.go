package plan

import (
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// Rows in a part's largest table. An engine that selects area by area is slow,
// so its parts are smaller, and an interruption loses less.
const (
	rangedPartRows   = 1 << 20
	selectedPartRows = 1 << 18
)

// Part is the unit of work and of resume: consecutive partitions, written as one file for each table.
type Part struct {
	// Number counts the parts that share these tables.
	Number     int
	Areas      engine.Areas
	Tables     []engine.Projection
	Partitions []Partition
}

// Partition is one engine selection: an area, or natively a range of areas.
type Partition struct {
	Span           column.Span
	Code, LastCode string
	// Rows is the engine's independent count for each of the part's tables.
	Rows []int64
}

// Rows is the expected number of rows of the part's i'th table.
func (p *Part) Rows(i int) (rows int64) {
	for _, partition := range p.Partitions {
		rows += partition.Rows[i]
	}
	return rows
}

// Name identifies the part within its dataset.
func (p *Part) Name() string { return dataset.PartName(p.Tables[0].Entity.Name, p.Number) }

// EstimatedBytes is a rough size of the part's files.
func (p *Part) EstimatedBytes() (size int64) {
	const keyBits, codeBits, realBits, bitsPerTextByte = 8, 3, 32, 2
	const generatedColumns, footerBytesPerColumn = 4, 500
	for i, t := range p.Tables {
		rowBits := keyBits
		for _, v := range t.Variables {
			rowBits += codeBits + bitsPerTextByte*v.Width
			if v.Kind == schema.Real {
				rowBits += realBits
			}
		}
		size += p.Rows(i) * int64(rowBits) / 8
		size += int64(footerBytesPerColumn * (generatedColumns + len(t.Variables)))
	}
	return size
}

// AreasOf is the areas that some partitions cover.
func AreasOf(level *schema.Entity, partitions []Partition) engine.Areas {
	spans := make([]column.Span, len(partitions))
	for i, partition := range partitions {
		spans[i] = partition.Span
	}
	return engine.Areas{Level: level, Spans: column.Union(spans)}
}

// findCodes sets the codes of the part's partitions.
func (p *Part) findCodes(tree engine.Tree) error {
	next := 0
	const longGap = 1 << 10 // from which it is quicker to read again than to read on
	for _, span := range column.Bridge(p.Areas.Spans, longGap) {
		codes, err := engine.Codes(tree, p.Areas.Level, span)
		if err != nil {
			return err
		}
		for ; next < len(p.Partitions) && p.Partitions[next].Span.Hi <= span.Hi; next++ {
			partition := &p.Partitions[next]
			partition.Code = codes.Format(partition.Span.Lo - span.Lo)
			partition.LastCode = codes.Format(partition.Span.Hi - 1 - span.Lo)
		}
	}
	return nil
}
