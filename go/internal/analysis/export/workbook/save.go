package workbook

import (
	"cmp"
	"context"
	"io"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"rxdb/go/internal/analysis/export/output"
)

// save compresses the sheets into the job's file. That is long work, which excelize alone could not stop.
func save(ctx context.Context, book *excelize.File, job *output.Job) error {
	job.Progress("compressing", 0, 0)
	book.SetZipWriter(func(to io.Writer) excelize.ZipWriter { return archive{zip.NewWriter(to), ctx} })
	err := book.Write(job)
	return cmp.Or(ctx.Err(), output.CannotWrite(err))
}

type archive struct {
	*zip.Writer
	ctx context.Context
}

func (a archive) Create(name string) (io.Writer, error) {
	to, err := a.Writer.Create(name)
	return stoppable{to, a.ctx}, err
}

type stoppable struct {
	to  io.Writer
	ctx context.Context
}

func (s stoppable) Write(data []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.to.Write(data)
}
