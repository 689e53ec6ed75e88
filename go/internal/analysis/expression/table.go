package expression

import (
	"slices"
	"sort"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/column"
)

// table holds an aggregate's value for each owner. An owner's slot is its scope's first slot plus its seq, less one.
type table struct {
	// scopes has the slots of each scope that has any descendants, up to the last owner that has.
	scopes map[string]column.Span
	slots  int
	// blocks ascend. A slot that is in none has no descendants.
	blocks []*block
	ofNone *column.Values
}

// block is the values of consecutive slots, in a byte each where they are few.
type block struct {
	first  int
	values column.Vector
}

func (b *block) end() int { return b.first + b.values.Len() }

// assignSlots turns the seqs of the next descendants' owners into slots, in place.
func (t *table) assignSlots(owners *scan.Identities) []int64 {
	for _, run := range owners.Scopes {
		seqs := owners.Seqs[run.Rows.Lo:run.Rows.Hi]
		if len(seqs) == 0 {
			continue
		}
		slots, continues := t.scopes[run.Code]
		if !continues {
			slots.Lo = t.slots
		}
		slots.Hi = slots.Lo + int(seqs[len(seqs)-1])
		t.scopes[run.Code] = slots
		t.slots = slots.Hi
		for i := range seqs {
			seqs[i] += int64(slots.Lo - 1)
		}
	}
	return owners.Seqs
}

// newBlock takes the values of some slots, in any order.
func newBlock(slots []int64, values, ofNone *column.Values) *block {
	first := int(slices.Min(slots))
	found := values.Len()
	values.AppendFrom(ofNone, 0)
	rows := slices.Repeat([]uint32{uint32(found)}, int(slices.Max(slots))-first+1)
	for i, slot := range slots {
		rows[int(slot)-first] = uint32(i)
	}
	inOrder := &column.Values{Type: values.Type}
	for _, row := range rows {
		inOrder.AppendFrom(values, int(row))
	}
	return packedBlock(first, inOrder)
}

func packedBlock(first int, values *column.Values) *block {
	b := &block{first: first, values: column.Vector{Values: values}}
	var distinct column.Dictionary
	distinct.Intern(&b.values, 256)
	if b.values.Shape == column.Indexed {
		numbered := b.values
		b.values = column.Vector{}
		b.values.Translate(&numbered, column.Ascending(distinct.Len()), numbered.Values)
	}
	return b
}

// lookUp fills into with the value of each row's owner.
func (t *table) lookUp(owners *scan.Identities, into *column.Vector) {
	entries := into.SetPlain(t.ofNone.Type)
	entries.AppendFrom(t.ofNone, 0)
	index := into.SetIndexed(entries, len(owners.Seqs))
	clear(index)
	in := &block{values: column.Vector{Values: &column.Values{}}}
	var firstEntry int // that of the block's entries
	for _, run := range owners.Scopes {
		slots := t.scopes[run.Code]
		for row := run.Rows.Lo; row < run.Rows.Hi && owners.Seqs[row] <= int64(slots.Len()); row++ {
			slot := slots.Lo + int(owners.Seqs[row]) - 1
			if slot < in.first || slot >= in.end() {
				next := t.blockOf(slot)
				if next == nil {
					continue
				}
				in = next
				firstEntry = entries.Len()
				entries.AppendAll(in.values.Values)
			}
			index[row] = uint32(firstEntry + in.values.Entry(slot-in.first))
		}
	}
}

func (t *table) blockOf(slot int) *block {
	i := sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].end() > slot })
	if i == len(t.blocks) || t.blocks[i].first > slot {
		return nil
	}
	return t.blocks[i]
}
