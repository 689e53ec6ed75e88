package result

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// counting is a table of 0, 1, 2 and so on, three to a batch, that panics at the given batch.
func counting(t *testing.T, panicAt int64) *Table {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { allocator.AssertSize(t, 0) })
	s := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}}, nil)
	return &Table{Schema: s, Rows: UnknownRows, Batches: func(ctx context.Context) Batches {
		return func(yield func(arrow.RecordBatch, error) bool) {
			builder := array.NewRecordBuilder(allocator, s)
			defer builder.Release()
			more := true
			for i := int64(0); more && ctx.Err() == nil; i++ {
				if i == panicAt {
					panic("broken")
				}
				builder.Field(0).(*array.Int64Builder).AppendValues([]int64{3 * i, 3*i + 1, 3*i + 2}, nil)
				batch := builder.NewRecordBatch()
				more = yield(batch, nil)
				batch.Release()
			}
		}
	}}
}

func unchanged(err error) error { return err }

func TestAPanicReachesTheConsumerAsAnError(t *testing.T) {
	reader := counting(t, 2).Reader(t.Context(), unchanged, func() {})
	defer reader.Release()
	batches := 0
	for reader.Next() {
		batches++
	}
	if err := reader.Err(); batches != 2 || err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("%d batches, then %v", batches, err)
	}
}

func TestReleasingAReaderStopsItsTable(t *testing.T) {
	done := false
	reader := counting(t, -1).Reader(t.Context(), unchanged, func() { done = true })
	reader.Next()
	reader.Release()
	if !done {
		t.Error("the owner was not told")
	}
}

func TestHeadReadsNoFurtherThanItMust(t *testing.T) {
	head, err := counting(t, 2).Head(t.Context(), 4)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := head.Values(t.Context())
	if err != nil || fmt.Sprint(rows) != "[[0] [1] [2] [3]]" {
		t.Errorf("got %v, %v", rows, err)
	}
}
