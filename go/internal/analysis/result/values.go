package result

import (
	"context"
	"math"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Column describes one column of a table.
type Column struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Label string `json:"label"`
}

// Columns describes the table's columns.
func (t *Table) Columns() []Column {
	columns := make([]Column, t.Schema.NumFields())
	for i, field := range t.Schema.Fields() {
		columns[i] = Column{Name: field.Name, Type: field.Type.Name()}
		switch field.Type.ID() {
		case arrow.DICTIONARY:
			columns[i].Type = "category"
		case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
			columns[i].Type = "text"
		}
		if v := t.Variable(i); v != nil {
			columns[i].Label = v.Label
		}
	}
	return columns
}

// Values reads the table as rows that JSON can carry. It suits small tables.
func (t *Table) Values(ctx context.Context) ([][]any, error) {
	rows := [][]any{}
	for batch, err := range t.Batches(ctx) {
		if err != nil {
			return nil, err
		}
		for i := range int(batch.NumRows()) {
			row := make([]any, batch.NumCols())
			for c, column := range batch.Columns() {
				row[c] = value(column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// smallestWithExponent is the size from which JSON writes a number with an exponent.
const smallestWithExponent = 1e21

func value(column arrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch a := column.(type) {
	case *array.Dictionary:
		return value(a.Dictionary(), a.GetValueIndex(i))
	case *array.Float64:
		v := a.Value(i)
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return a.ValueStr(i)
		}
		if v == math.Trunc(v) && math.Abs(v) < smallestWithExponent {
			return json.Number(strconv.FormatFloat(v, 'f', 1, 64)) // without the point, Python would read an int
		}
	case *array.Decimal128: // DuckDB's sums of integers
		return json.Number(Decimal(a, i))
	}
	// Text, alone or nested, points into the batch and must be copied out of it.
	v := column.GetOneForMarshal(i)
	if text, ok := v.(string); ok {
		return strings.Clone(text)
	}
	if id := column.DataType().ID(); arrow.IsPrimitive(id) && id != arrow.FLOAT32 {
		return v
	}
	if encoded, err := json.Marshal(v); err == nil {
		return json.RawMessage(encoded)
	}
	return column.ValueStr(i)
}

// Decimal writes a decimal in full, with no exponent.
func Decimal(a *array.Decimal128, i int) string {
	return a.Value(i).ToString(a.DataType().(*arrow.Decimal128Type).Scale)
}
