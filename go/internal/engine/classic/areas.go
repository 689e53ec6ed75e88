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
	c := db.columns[area][v.Name]
	if c.storage == storageCHR {
		return c.withFields(v, rows, func(raw []byte) *rowError {
			return decodeText(into, raw, c.bits/8, db.text, true)
		})
	}
	var numbers column.Vector
	if err := db.Read(v.KeepingCodes(), rows, &numbers); err != nil {
		return err
	}
	for row := range rows.Len() {
		digits := numbers.Values.Format(numbers.Entry(row))
		zeros := strings.Repeat("0", max(0, db.codeDigits[area]-len(digits)))
		into.AppendText([]byte(zeros + digits))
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
			db.classifyByCodes(e)
		}
	}
}

func (db *database) classifyByCodes(e *schema.Entity) {
	e.Area = true // so that entityProblem looks at its code column too
	if db.entityProblem(e) != "" {
		return
	}
	reason, err := db.testCodes(e)
	if err != nil {
		db.pointers[e].problem = err.Error()
	}
	e.NotAreaBecause = reason
	e.Area = reason == ""
}

// measureCodes finds the length of the longest numeric code. The others are padded to it with zeros.
func (db *database) measureCodes(e *schema.Entity) error {
	codes := column.Values{Type: column.Text}
	if err := db.LocalCodes(e, column.Span{Hi: db.Rows(e)}, &codes); err != nil {
		return err
	}
	for i := range codes.Len() {
		db.codeDigits[e] = max(db.codeDigits[e], len(codes.Text(i)))
	}
	return nil
}

// testCodes says why e's codes do not identify its rows. As codes have a fixed
// width, full codes are unique if the codes under each parent are.
func (db *database) testCodes(e *schema.Entity) (reason string, err error) {
	if db.codeColumn(e).storage != storageCHR {
		if err := db.measureCodes(e); err != nil {
			return "", err
		}
	}
	var codes column.Values
	var siblings [][]byte
	allParents := column.Span{Hi: db.Rows(e.Parent)}
	for _, parents := range allParents.Split(1 << 10) {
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
			siblings = slices.Grow(siblings[:0], int(offsets[parent+1]-offsets[parent]))
			for row := int(offsets[parent]); row < int(offsets[parent+1]); row++ {
				code := codes.Text(row - rows.Lo)
				if len(trimPadding(code)) == 0 {
					return fmt.Sprintf("the code of its row %d is blank", row+1), nil
				}
				siblings = append(siblings, code)
			}
			if code, found := repeatedCode(siblings); found {
				return fmt.Sprintf("code %q repeats within one %s", code, e.Parent.Name), nil
			}
		}
	}
	return "", nil
}

// repeatedCode sorts codes, and returns the least that occurs twice.
func repeatedCode(codes [][]byte) (code []byte, found bool) {
	slices.SortFunc(codes, bytes.Compare)
	for i := 1; i < len(codes); i++ {
		if bytes.Equal(codes[i-1], codes[i]) {
			return codes[i], true
		}
	}
	return nil, false
}
