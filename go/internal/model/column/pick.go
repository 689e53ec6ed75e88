package column

import "slices"

// Pick fills v with some spans of rows, where from holds their Hull. It shares from's entries, unless that is Plain.
func (v *Vector) Pick(from *Vector, spans []Span) {
	first := spans[0].Lo
	switch from.Shape {
	case Small:
		v.Small = pick(v.SetSmall(from.Values, 0), from.Small, spans)
	case Indexed:
		v.Index = pick(v.SetIndexed(from.Values, 0), from.Index, spans)
	default:
		values := v.SetPlain(from.Values.Type)
		for _, span := range spans {
			values.appendRows(from.Values, Span{Lo: span.Lo - first, Hi: span.Hi - first})
		}
	}
	if len(from.Runs) > 0 {
		v.Runs = pickRuns(v.Runs, from.Runs, spans)
	}
}

func pick[T any](out, hull []T, spans []Span) []T {
	first := spans[0].Lo
	for _, span := range spans {
		out = append(out, hull[span.Lo-first:span.Hi-first]...)
	}
	return out
}

// pickRuns cuts the runs at the ends of the spans, and counts their ends among the picked rows.
func pickRuns(out, ends []uint32, spans []Span) []uint32 {
	first := spans[0].Lo
	picked := 0
	for _, span := range spans {
		lo, hi := span.Lo-first, span.Hi-first
		run, _ := slices.BinarySearch(ends, uint32(lo+1))
		for ; int(ends[run]) < hi; run++ {
			out = append(out, uint32(picked+int(ends[run])-lo))
		}
		picked += span.Len()
		out = append(out, uint32(picked))
	}
	return out
}

// appendRows copies consecutive entries of a list of the same type.
func (v *Values) appendRows(from *Values, rows Span) {
	before := v.Len()
	switch {
	case rows.Len() == 0:
	case v.Type == Text:
		start := from.Ends[rows.Lo] - uint32(len(from.Text(rows.Lo)))
		moved := uint32(len(v.Bytes)) - start
		v.Bytes = append(v.Bytes, from.Bytes[start:from.Ends[rows.Hi-1]]...)
		for _, end := range from.Ends[rows.Lo:rows.Hi] {
			v.Ends = append(v.Ends, end+moved)
		}
	case v.Type == Float64:
		v.Reals = append(v.Reals, from.Reals[rows.Lo:rows.Hi]...)
	default:
		v.Ints = append(v.Ints, from.Ints[rows.Lo:rows.Hi]...)
	}
	if len(from.States) == 0 && len(v.States) == 0 {
		return
	}
	v.States = append(v.States, make([]State, v.Len()-len(v.States))...)
	copy(v.States[before:], from.States[min(rows.Lo, len(from.States)):min(rows.Hi, len(from.States))])
}

// Gather fills v with the given rows of from, and shares from's entries.
func (v *Vector) Gather(from *Vector, rows []uint32) {
	switch from.Shape {
	case Small:
		out := v.SetSmall(from.Values, len(rows))
		in := from.Small
		for i, row := range rows {
			out[i] = in[row]
		}
	case Indexed:
		out := v.SetIndexed(from.Values, len(rows))
		in := from.Index
		for i, row := range rows {
			out[i] = in[row]
		}
	default:
		copy(v.SetIndexed(from.Values, len(rows)), rows)
	}
}

// Repeat fills v with each row of from, as often as the differences of ends say, and shares from's entries.
// It suits long runs.
func (v *Vector) Repeat(from *Vector, ends []uint32) {
	rows := 0
	if len(ends) > 0 {
		rows = int(ends[len(ends)-1])
	}
	if from.Values.Len() <= 256 {
		v.Runs = repeatEntries(v.SetSmall(from.Values, rows), v.Runs[:0], from, ends)
	} else {
		v.Runs = repeatEntries(v.SetIndexed(from.Values, rows), v.Runs[:0], from, ends)
	}
}

// repeatEntries appends the ends of the runs that are not empty.
func repeatEntries[T uint8 | uint32](out []T, runs []uint32, from *Vector, ends []uint32) []uint32 {
	start := uint32(0)
	for row, end := range ends {
		if end > start {
			Fill(out[start:end], T(from.Entry(row)))
			runs = append(runs, end)
		}
		start = end
	}
	return runs
}

// Slice fills v with some rows of from, which may be v, and shares from's entries.
func (v *Vector) Slice(from *Vector, rows Span) {
	switch from.Shape {
	case Small:
		wanted := from.Small[rows.Lo:rows.Hi]
		copy(v.SetSmall(from.Values, rows.Len()), wanted)
	case Indexed:
		wanted := from.Index[rows.Lo:rows.Hi]
		copy(v.SetIndexed(from.Values, rows.Len()), wanted)
	default:
		index := v.SetIndexed(from.Values, rows.Len())
		for i := range index {
			index[i] = uint32(rows.Lo + i)
		}
	}
}
