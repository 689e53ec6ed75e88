// Package export writes a table to a user's file, in the format of another program.
package export

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"rxdb/go/internal/analysis/export/delimited"
	"rxdb/go/internal/analysis/export/joined"
	"rxdb/go/internal/analysis/export/output"
	"rxdb/go/internal/analysis/export/statistical"
	"rxdb/go/internal/analysis/export/workbook"
	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/words"
)

// Request says where and how to write.
type Request struct {
	output.Destination
	Format string `json:"format"`
	// Stdout sends text to the process's standard output, in place of the destination.
	Stdout bool `json:"stdout"`
	// Delimiter and Decimal are nil for the format's own.
	Delimiter   *string `json:"delimiter"`
	Decimal     *string `json:"decimal"`
	Language    string  `json:"language"`
	MemoryLimit int64   `json:"memory_limit"`
}

type writer func(ctx context.Context, job *output.Job) error

func (r Request) writer() (writer, error) {
	if usual, isText := map[string]string{"csv": ",", "tsv": "\t"}[r.Format]; isText {
		dialect, err := delimited.NewDialect(*cmp.Or(r.Delimiter, &usual), r.Decimal)
		dialect.Unmarked = r.Stdout
		return dialect.Write, err
	}
	write, known := binaryWriters[r.Format]
	switch {
	case !known:
		return nil, fault.New(fault.Usage, "there is no format %q", r.Format)
	case r.Delimiter != nil:
		return nil, fault.New(fault.Usage, "a %s file has no delimiter", r.Format)
	case r.Decimal != nil:
		return nil, fault.New(fault.Usage, "a %s file holds numbers as numbers, so it takes no `decimal`", r.Format)
	case r.Stdout:
		return nil, fault.New(fault.Usage, "only csv and tsv go to standard output; name a file for %s", r.Format)
	}
	return write, nil
}

var binaryWriters = map[string]writer{
	"dta":     statistical.Stata,
	"sav":     statistical.SPSS,
	"xpt":     statistical.SAS,
	"xlsx":    workbook.Write,
	"parquet": joined.Write,
}

// Write makes the file whole or not at all. Where columns are renamed, a second file beside it lists them.
func Write(
	ctx context.Context, table *result.Table, request Request, progress func(stage string, done, total int64),
) (*output.Outcome, error) {
	write, err := request.writer()
	if err != nil {
		return nil, err
	}
	job := &output.Job{Table: table, MemoryLimit: request.MemoryLimit, Progress: progress}
	if job.Language, err = words.Parse(request.Language); err != nil {
		return nil, err
	}
	if request.Stdout {
		return &job.Outcome, writeToStdout(ctx, job, write)
	}
	if request.Format == "xlsx" {
		if err := workbook.CheckSize(table.Rows, table.Schema.NumFields()); err != nil {
			return nil, err
		}
	}
	err = request.Destination.Write(ctx, func(temporary string) (err error) {
		if job.File, err = os.Create(temporary); err != nil {
			return output.CannotWrite(err)
		}
		failure := write(ctx, job)
		if err := cmp.Or(failure, output.CannotWrite(job.File.Close())); err != nil {
			return err
		}
		return writeNames(ctx, request.Destination, job.Renamed)
	})
	return &job.Outcome, err
}

func writeToStdout(ctx context.Context, job *output.Job, write writer) error {
	signal.Ignore(syscall.SIGPIPE) // as Python does; otherwise Go ends the process with nothing cleaned up
	stdout, release, err := openStdout()
	if err != nil {
		return fault.Wrap(fault.Output, err, "there is no standard output")
	}
	defer release()
	job.File = stdout
	err = write(ctx, job)
	if isClosedPipe(err) {
		job.ReaderLeft = true
		return nil
	}
	return err
}

func writeNames(ctx context.Context, beside output.Destination, renamed [][2]string) error {
	if len(renamed) == 0 {
		return nil
	}
	text := []byte(delimited.ByteOrderMark + "column,name_in_file\n")
	for _, names := range renamed {
		text = append(delimited.AppendText(text, names[0]), ',')
		text = append(delimited.AppendText(text, names[1]), '\n')
	}
	beside.Path += ".names.csv"
	return beside.Write(ctx, func(temporary string) error {
		return output.CannotWrite(os.WriteFile(temporary, text, 0o666))
	})
}
