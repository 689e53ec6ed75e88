package freq

import (
	"errors"
	"fmt"
	"slices"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
)

// ErrMiscount is in the chain of an error for counts that cannot be those of the stored records.
var ErrMiscount = errors.New("the engine's counts disagree")

// Miscount makes such an error. It names no cause, since there are several.
func Miscount(format string, args ...any) error {
	return fault.New(fault.Validation, "%w: %s", ErrMiscount, fmt.Sprintf(format, args...))
}

// Altered adds the cause that is left of a Miscount, once the others are ruled out.
func Altered(miscount error) error {
	return fault.New(fault.Validation, "%v. The database may be under disclosure control, or weighted; "+
		"rxdb does not work around that, so ask its publisher for the records", miscount)
}

// CheckTotal fails unless the table counted exactly the expected records.
func (c *Cells) CheckTotal(expected int) error {
	if total := c.Total(); total != int64(expected) {
		return Miscount("a table holds %d records where the engine's own count is %d", total, expected)
	}
	return nil
}

// ByID takes a table whose first dimension numbers the records from 1, and returns each record's cell.
func (c *Cells) ByID(expected int) ([]uint32, error) {
	ids := &c.Dimensions[0]
	return c.Place(expected, func(cell int) (int, error) {
		if ids.State(cell) != column.Valid {
			return 0, fault.New(fault.Identity, "a record has no ID")
		}
		if id := ids.Ints[cell]; id < 1 || id > int64(expected) {
			return 0, fault.New(fault.Identity, "ID %d is not among the %d records that the engine counted",
				id, expected)
		}
		return int(ids.Ints[cell] - 1), nil
	})
}

// Place returns the cell of each of the expected records, and requires exactly one
// cell of count 1 for each. recordOf answers -1 for a cell that is not wanted.
func (c *Cells) Place(expected int, recordOf func(cell int) (int, error)) ([]uint32, error) {
	cellOf := make([]uint32, expected)
	seen := make([]bool, expected)
	found := 0
	for cell, count := range c.Counts {
		if count == 0 { // no engine is known to emit empty cells, but they would say nothing
			continue
		}
		record, err := recordOf(cell)
		switch {
		case err != nil:
			return nil, err
		case record < 0:
			continue
		case count != 1:
			return nil, Miscount("record %d has count %d and not 1", record+1, count)
		case seen[record]:
			return nil, fault.New(fault.Identity, "ID %d belongs to more than one record", record+1)
		}
		cellOf[record] = uint32(cell)
		seen[record] = true
		found++
	}
	if lacking := slices.Index(seen, false); lacking == found && found > 0 {
		return nil, fault.New(fault.Engine, "a table stops after %d of the %d records in the engine's own count, "+
			"so the engine limits or cuts its tables", found, expected)
	}
	if found != expected {
		return nil, Miscount("a table holds %d records where the engine's own count is %d", found, expected)
	}
	return cellOf, nil
}
