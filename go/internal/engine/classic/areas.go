package classic

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// LocalCodes implements engine.Tree.
func (db *database) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	v := area.VariableNamed(area.CodeVariable)
	if c := db.columns[area][v.Name]; c.storage == storageCHR {
		return c.withFields(v, rows, func(raw []byte) *rowError { return decodeText(into, raw, c.bits/8, db.text, true) })
	}
	var numbers column.Vector
	if err := db.Read(v.KeepingCodes(), rows, &numbers); err != nil {
		return err
	}
	for row := range rows.Len() {
		digits := numbers.Values.Format(numbers.Entry(row))
		into.AppendText([]byte(strings.Repeat("0", max(0, db.codeDigits[area]-len(digits))) + digits))
	}
	return nil
}

// classifyAreas decides which selectable entities are areas. One whose files cannot
// be read is taken at its word and is unavailable, so damage never changes a key.
func (db *database) classifyAreas() {
	for _, e := range db.schema.Entities[1:] {
		switch {
		case !e.Selectable:
		case e.Parent.IsRecord():
			e.NotAreaBecause = "its parent " + e.Parent.Name + " is not an area"
		case e.VariableNamed(e.CodeVariable) == nil:
			e.NotAreaBecause = "it has no code variable"
		default:
			e.Area = true
			if db.entityProblem(e) == "" {
				var err error
				if e.NotAreaBecause, err = db.testCodes(e); err != nil {
					db.pointers[e].problem = err.Error()
				}
				e.Area = e.NotAreaBecause == ""
			}
		}
	}
}

// testCodes says why e's codes do not identify its rows. As codes have a fixed
// width, full codes are unique if the codes under each parent are.
func (db *database) testCodes(e *schema.Entity) (reason string, err error) {
	var codes column.Values
	if db.columns[e][e.VariableNamed(e.CodeVariable).Name].storage != storageCHR {
		// A numeric code is padded with zeros to the length of the longest.
		codes.Reset(column.Text)
		if err := db.LocalCodes(e, column.Span{Hi: db.Rows(e)}, &codes); err != nil {
			return "", err
		}
		for i := range codes.Len() {
			db.codeDigits[e] = max(db.codeDigits[e], len(codes.Text(i)))
		}
	}
	var siblings [][]byte
	for _, parents := range (column.Span{Hi: db.Rows(e.Parent)}).Split(1 << 10) {
		offsets, err := db.Offsets(e, parents, nil)
		if err != nil {
			return "", err
		}
		rows := column.Span{Lo: int(offsets[0]), Hi: int(offsets[parents.Len()])}
		codes.Reset(column.Text)
		if err := db.LocalCodes(e, rows, &codes); err != nil {
			return "", err
		}
		for parent := range parents.Len() {
			siblings = siblings[:0]
			for row := int(offsets[parent]); row < int(offsets[parent+1]); row++ {
				if siblings = append(siblings, codes.Text(row-rows.Lo)); len(trimPadding(codes.Text(row-rows.Lo))) == 0 {
					return fmt.Sprintf("the code of its row %d is blank", row+1), nil
				}
			}
			slices.SortFunc(siblings, bytes.Compare)
			for i := 1; i < len(siblings); i++ {
				if bytes.Equal(siblings[i-1], siblings[i]) {
					return fmt.Sprintf("code %q repeats within one %s", siblings[i], e.Parent.Name), nil
				}
			}
		}
	}
	return "", nil
}
