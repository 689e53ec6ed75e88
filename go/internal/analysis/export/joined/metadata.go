package joined

import (
	"bytes"
	"encoding/base64"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet/file"
	json "github.com/goccy/go-json"
)

// describe adds to the footer what Parquet's own schema cannot say.
func describe(to *file.Writer, fields []*field) error {
	pandas, err := forPandas(fields)
	if err != nil {
		return err
	}
	if err := to.AppendKeyValueMetadata("pandas", pandas); err != nil {
		return err
	}
	// pyarrow looks for it only within Arrow's schema.
	schema, err := forArrow(fields, arrow.MetadataFrom(map[string]string{"pandas": pandas}))
	if err != nil {
		return err
	}
	return to.AppendKeyValueMetadata("ARROW:schema", schema)
}

// forArrow is the schema from which pyarrow and R know the categoricals and the labels.
func forArrow(fields []*field, metadata arrow.Metadata) (string, error) {
	described := make([]arrow.Field, len(fields))
	for i, f := range fields {
		described[i] = f.Field
		described[i].Nullable = true
	}
	var message bytes.Buffer
	stream := ipc.NewWriter(&message, ipc.WithSchema(arrow.NewSchema(described, &metadata)))
	err := stream.Close()
	return base64.StdEncoding.EncodeToString(message.Bytes()), err
}

// forPandas tells fastparquet the categoricals. With either engine, it keeps integers with nulls as integers.
func forPandas(fields []*field) (string, error) {
	columns := make([]map[string]any, len(fields))
	for i, f := range fields {
		var details map[string]any
		if categorical, ok := f.Type.(*arrow.DictionaryType); ok {
			details = map[string]any{"num_categories": f.categories, "ordered": categorical.Ordered}
		}
		columns[i] = map[string]any{
			"name":        f.Name,
			"field_name":  f.Name,
			"pandas_type": f.pandasType,
			"numpy_type":  f.numpyType,
			"metadata":    details,
		}
	}
	text, err := json.Marshal(map[string]any{"columns": columns, "index_columns": []any{}, "column_indexes": []any{}})
	return string(text), err
}
