package layout

import (
	json "github.com/goccy/go-json"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// maxCategoriesBytes keeps long label lists, which the codebook has, out of every file's footer.
const maxCategoriesBytes = 64 << 10

// StateType is the Arrow type of a state column.
var StateType = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}

// ArrowType is the Arrow type of plain values.
func ArrowType(t column.Type) arrow.DataType { return arrowTypes[t] }

var arrowTypes = map[column.Type]arrow.DataType{
	column.Int32:   arrow.PrimitiveTypes.Int32,
	column.Int64:   arrow.PrimitiveTypes.Int64,
	column.Float64: arrow.PrimitiveTypes.Float64,
	column.Text:    arrow.BinaryTypes.String,
}

// Field describes the stored column to Arrow, with its labels as metadata.
func (c Column) Field() arrow.Field {
	field := arrow.Field{Name: c.Name, Type: ArrowType(c.Type()), Nullable: c.Nullable()}
	switch c.Role {
	case State:
		field.Type = StateType
	case Variable:
		field.Metadata = arrow.MetadataFrom(metadata(c.Variable))
	}
	return field
}

// ReadField describes the column as it is read.
func (c Column) ReadField() arrow.Field {
	field := c.Field()
	field.Nullable = c.ReadsNulls()
	return field
}

func metadata(v *schema.Variable) map[string]string {
	entries := map[string]string{"label": v.Label}
	labels := map[string]string{}
	for _, category := range v.PaddedLabels() {
		labels[category.Code] = category.Label
	}
	text, err := json.Marshal(labels)
	if err == nil && len(labels) > 0 && len(text) <= maxCategoriesBytes {
		entries["categories"] = string(text)
	}
	states := map[string]string{}
	for _, decision := range v.NoAnswers() {
		states[decision.Code] = decision.State
	}
	text, err = json.Marshal(states)
	if err == nil && len(states) > 0 {
		entries["missing_codes"] = string(text)
	}
	return entries
}

// Arrow is the table's Arrow schema.
func (l *Layout) Arrow() *arrow.Schema {
	fields := make([]arrow.Field, len(l.Columns))
	for i, c := range l.Columns {
		fields[i] = c.Field()
	}
	return arrow.NewSchema(fields, nil)
}
