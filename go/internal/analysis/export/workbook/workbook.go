// Package workbook writes a table as an Excel workbook: its rows on the first sheet, and their codebook on the second.
package workbook

import (
	"context"

	"github.com/xuri/excelize/v2"

	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/words"
)

// mostRows leaves room for the header.
const mostRows = excelize.TotalRows - 1

// CheckSize refuses a table that no sheet can hold. Unknown rows pass.
func CheckSize(rows int64, columns int) error {
	if rows > mostRows {
		return fault.New(fault.Usage, "the table has more than the 1,048,575 rows that fit on an Excel sheet; "+
			"keep fewer with `selection` or `where`, or write .csv or .parquet")
	}
	if columns > excelize.MaxColumns {
		return fault.New(fault.Usage, "the table has %d columns, and an Excel sheet holds 16,384; "+
			"name some with `columns`, or write .csv or .parquet", columns)
	}
	return nil
}

// Write writes the workbook. Its sheets wait in a scratch folder until they are compressed.
func Write(ctx context.Context, job *output.Job) error {
	table, err := counted(ctx, job)
	if err != nil {
		return err
	}
	defer table.Close()
	if err := CheckSize(table.Rows, table.Schema.NumFields()); err != nil {
		return err
	}
	scratch, err := durable.NewScratch("workbook")
	if err != nil {
		return err
	}
	defer scratch.Remove()
	book := excelize.NewFile(excelize.Options{TmpDir: scratch.Dir})
	defer book.Close()
	if err := writeData(ctx, book, job, table); err != nil {
		return err
	}
	if err := writeCodebook(book, job); err != nil {
		return output.CannotWrite(err)
	}
	return save(ctx, book, job)
}

// counted gives the job's table with its length known. It reads no further than the first row too many.
func counted(ctx context.Context, job *output.Job) (*result.Table, error) {
	if job.Table.Rows != result.UnknownRows {
		return job.Table.Borrowed(), nil
	}
	head, err := job.Table.Head(ctx, mostRows+1)
	if err != nil {
		return nil, err
	}
	limited := *job
	limited.Table = head
	table, err := limited.Repeatable(ctx)
	if err != nil {
		return nil, err
	}
	if table.Rows, err = table.Count(ctx); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

func writeData(ctx context.Context, book *excelize.File, job *output.Job, table *result.Table) error {
	name := words.Data.In(job.Language)
	if err := book.SetSheetName(book.GetSheetName(0), name); err != nil {
		return err
	}
	columns := make([]cells, table.Schema.NumFields())
	headings := make([]heading, len(columns))
	for i, field := range table.Schema.Fields() {
		columns[i] = cells{job: job, column: field.Name, wording: job.Wording(i)}
		headings[i] = heading{columns[i].text(field.Name), widthOf(field)}
	}
	s, err := newSheet(book, name, headings)
	if err != nil {
		return output.CannotWrite(err)
	}
	row := make([]any, len(columns))
	for batch, err := range job.Batches(ctx, table, output.Exporting) {
		if err != nil {
			return err
		}
		for r := range int(batch.NumRows()) {
			for i, values := range batch.Columns() {
				row[i] = columns[i].at(values, r)
			}
			if err := s.add(row...); err != nil {
				return output.CannotWrite(err)
			}
			if err := ctx.Err(); err != nil { // a batch can take seconds
				return err
			}
		}
		job.Rows += batch.NumRows()
	}
	return output.CannotWrite(s.Flush())
}
