package output

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/model/column"
)

// Exporting is the stage in which rows are written.
const Exporting = "exporting"

// Formatter appends some rows of one batch to out. Several goroutines call it at once.
type Formatter func(out []byte, rows column.Span) ([]byte, error)

// WriteRows formats a table's rows on every core, in pieces of so many, and writes them in order.
// formatterOf is also told how many rows come before the batch.
func (j *Job) WriteRows(
	ctx context.Context, table *result.Table, rowsPerPiece int, formatterOf func(arrow.RecordBatch, int64) Formatter,
) error {
	var spare []byte // the last piece that was written, whose memory the next one takes
	pieces := func(yield func(parallel.Task[[]byte], error) bool) {
		for batch, err := range j.Batches(ctx, table, Exporting) {
			if err != nil {
				yield(nil, err)
				return
			}
			format := formatterOf(batch, j.Rows)
			for _, rows := range (column.Span{Hi: int(batch.NumRows())}).Split(rowsPerPiece) {
				buffer := spare[:0]
				spare = nil
				batch.Retain()
				task := func(context.Context) ([]byte, error) {
					defer batch.Release()
					return format(buffer, rows)
				}
				if !yield(task, nil) {
					return
				}
			}
			j.Rows += batch.NumRows()
		}
	}
	write := func(piece []byte) error {
		spare = piece
		_, err := j.Write(piece)
		return cmp.Or(err, ctx.Err())
	}
	inFlight := 2*parallel.Cores() + 1 // so that no core waits while a piece is written
	return parallel.Stream(ctx, inFlight, pieces, write, nil)
}
