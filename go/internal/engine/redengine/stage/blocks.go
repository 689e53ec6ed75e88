package stage

import (
	"slices"
	"sort"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// blockRows bounds what Read decodes beyond the rows that it was asked for.
const blockRows = 1 << 14

// block is a run of one variable's rows: a byte for each if it is small, or else an encoded column.Values.
type block struct {
	rows  column.Span
	small bool
	extent
}

func stateByte(state column.State) byte { return column.SmallCodes + byte(state-column.Missing) }

// gatherSmall returns the given entries of a list as indexes of column.SmallEntries, or nil if one does not fit.
func gatherSmall(from *column.Values, entries []uint32) []byte {
	if from.Type != column.Int64 {
		return nil
	}
	out := make([]byte, len(entries))
	for i, entry := range entries {
		state := from.State(int(entry))
		code := from.Ints[entry]
		switch {
		case state != column.Valid:
			out[i] = stateByte(state)
		case 0 <= code && code < column.SmallCodes:
			out[i] = byte(code)
		default:
			return nil
		}
	}
	return out
}

// gather returns the given entries of a list, in that order.
func gather(from *column.Values, entries []uint32) *column.Values {
	out := &column.Values{Type: from.Type}
	for _, entry := range entries {
		out.AppendFrom(from, int(entry))
	}
	return out
}

// keepValues stores a variable's rows from first on; cellOf gives each row's entry.
func (a *attempt) keepValues(v *schema.Variable, first int, values *column.Values, cellOf []uint32) (err error) {
	var blocks []block
	for entries := range slices.Chunk(cellOf, blockRows) {
		b := block{rows: column.Span{Lo: first, Hi: first + len(entries)}}
		if small := gatherSmall(values, entries); small != nil {
			b.small = true
			b.extent, err = a.store.put(small)
		} else {
			b.extent, err = a.store.encode(gather(values, entries))
		}
		if err != nil {
			return err
		}
		blocks = append(blocks, b)
		first = b.rows.Hi
	}
	a.add(v, stagedColumn{blocks: blocks})
	return nil
}

// Read implements engine.Records. Records that are neighbours here can have areas
// between them that were not requested; those read as missing.
func (r *Records) Read(v *schema.Variable, rows column.Span, into *column.Vector) error {
	if rows.Len() == 0 {
		into.SetPlain(v.Type)
		return nil
	}
	blocks := overlapping(r.columns[v.FullName()].blocks, rows)
	if len(blocks) == 0 || blocks[0].rows.Lo > rows.Lo || blocks[len(blocks)-1].rows.Hi < rows.Hi {
		return fault.New(fault.Internal, "rows %d to %d of %s were not fetched", rows.Lo, rows.Hi, v.FullName())
	}
	if slices.ContainsFunc(blocks, func(b block) bool { return !b.small }) {
		return r.readPlain(blocks, rows, into.SetPlain(v.Type))
	}
	out := into.SetSmall(column.SmallEntries, rows.Len())[:0]
	for _, b := range blocks {
		data, err := r.store.get(b.extent)
		if err != nil {
			return err
		}
		for len(out) < b.rows.Lo-rows.Lo {
			out = append(out, stateByte(column.Missing))
		}
		wanted := b.within(rows)
		out = append(out, data[wanted.Lo:wanted.Hi]...)
	}
	return nil
}

// overlapping returns those of some sorted blocks that hold any of rows.
func overlapping(blocks []block, rows column.Span) []block {
	lo := sort.Search(len(blocks), func(i int) bool { return blocks[i].rows.Hi > rows.Lo })
	hi := sort.Search(len(blocks), func(i int) bool { return blocks[i].rows.Lo >= rows.Hi })
	return blocks[lo:hi]
}

// within is the part of rows that the block holds, counted from the block's start.
func (b block) within(rows column.Span) column.Span {
	return column.Span{Lo: max(0, rows.Lo-b.rows.Lo), Hi: min(b.rows.Hi, rows.Hi) - b.rows.Lo}
}

func (r *Records) readPlain(blocks []block, rows column.Span, out *column.Values) (err error) {
	for _, b := range blocks {
		var vector column.Vector
		if b.small {
			vector.SetSmall(column.SmallEntries, 0)
			vector.Small, err = r.store.get(b.extent)
		} else {
			err = r.store.decode(b.extent, vector.SetPlain(out.Type))
		}
		if err != nil {
			return err
		}
		for out.Len() < b.rows.Lo-rows.Lo {
			out.AppendNull(column.Missing)
		}
		wanted := b.within(rows)
		for row := wanted.Lo; row < wanted.Hi; row++ {
			out.AppendFrom(vector.Values, vector.Entry(row))
		}
	}
	return nil
}
