package codebook

import (
	"context"
	"os"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/schema"
)

// Request says where and how to write a codebook.
type Request struct {
	output.Destination
	Format   string `json:"format"` // "csv", or else HTML
	Language string `json:"language"`
	// SkipUnavailable leaves without frequencies the variables that cannot be read.
	SkipUnavailable bool `json:"skip_unavailable"`
}

// Export writes the codebook to a user's file.
func Export(ctx context.Context, s *schema.Schema, request Request) error {
	return request.write(ctx, func(language words.Language) ([]byte, error) {
		if request.Format == "csv" {
			return CSV(s, language), nil
		}
		return HTML(s, language, nil)
	})
}

// ExportWithFrequencies writes a page with each variable's frequencies. It returns what its reader must know.
func ExportWithFrequencies(
	ctx context.Context, source scan.Source, request Request, progress func(stage string, done, total int64),
) (notes []string, _ error) {
	if request.Format == "csv" {
		return nil, fault.New(fault.Usage, "`frequencies=True` draws bars on a page; name an .html file")
	}
	c := &counter{source: source, skips: request.SkipUnavailable, progress: progress}
	err := request.write(ctx, func(language words.Language) ([]byte, error) {
		bars, err := c.bars(ctx, language)
		if err != nil {
			return nil, err
		}
		return HTML(source.Schema(), language, bars)
	})
	return c.notes, err
}

func (r Request) write(ctx context.Context, render func(words.Language) ([]byte, error)) error {
	language, err := words.Parse(r.Language)
	if err != nil {
		return err
	}
	return r.Destination.Write(ctx, func(temporary string) error {
		content, err := render(language)
		if err != nil {
			return err
		}
		err = os.WriteFile(temporary, content, 0o666)
		return fault.Wrap(fault.Output, err, "cannot write the codebook")
	})
}
