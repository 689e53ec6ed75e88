package codebook

import (
	"context"
	"os"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

// Export writes the codebook to a user's file, as "csv" or else as HTML.
func Export(ctx context.Context, s *schema.Schema, format string, to output.Destination) error {
	return to.Write(ctx, func(temporary string) error {
		content, err := render(s, format)
		if err != nil {
			return err
		}
		err = os.WriteFile(temporary, content, 0o666)
		return fault.Wrap(fault.Output, err, "cannot write the codebook")
	})
}

func render(s *schema.Schema, format string) ([]byte, error) {
	if format == "csv" {
		return CSV(s), nil
	}
	return HTML(s)
}
