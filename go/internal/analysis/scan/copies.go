package scan

import (
	"context"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
)

// Whole reads some columns of a small scan into lists that have an entry for each row.
func Whole(ctx context.Context, s *Scan, columns []layout.Column, form Form) ([]column.Values, error) {
	whole := make([]column.Values, len(columns))
	for i, c := range columns {
		whole[i].Type = c.Type()
	}
	err := Map(ctx, s, Cloner(columns, form), func(vectors []*column.Vector) error {
		for i, v := range vectors {
			for row := range v.Len() {
				whole[i].AppendFrom(v.Values, v.Entry(row))
			}
		}
		return nil
	})
	return whole, err
}

// Cloner makes, for Map, copies of some columns that outlive their batch.
func Cloner(columns []layout.Column, form Form) func(*column.Vector, Batch) ([]*column.Vector, error) {
	return func(scratch *column.Vector, batch Batch) ([]*column.Vector, error) {
		vectors := make([]*column.Vector, len(columns))
		for i, c := range columns {
			if err := AsShown(batch, c, form, scratch); err != nil {
				return nil, err
			}
			vectors[i] = scratch.Clone()
		}
		return vectors, nil
	}
}

// AsShown is Batch.Column, but gives a state column as the names of the states.
func AsShown(batch Batch, c layout.Column, form Form, into *column.Vector) error {
	if c.Role != layout.State {
		return batch.Column(c, form, into)
	}
	c.Role = layout.Variable
	if err := batch.Column(c, States, into); err != nil {
		return err
	}
	states := into.RowStates(nil)
	copy(into.SetSmall(column.StateEntries, len(states)), states)
	return nil
}
