package sql

import "github.com/apache/arrow-go/v18/arrow"

// heldBatches wait for a check before the consumer may see them.
type heldBatches []arrow.RecordBatch

func (h *heldBatches) add(batch arrow.RecordBatch) {
	batch.Retain()
	*h = append(*h, batch)
}

// pass yields the batches or, if the check failed, only its error. It reports whether the stream goes on.
func (h *heldBatches) pass(check error, yield func(arrow.RecordBatch, error) bool) bool {
	defer h.drop()
	if check != nil {
		yield(nil, check)
		return false
	}
	for _, batch := range *h {
		if !yield(batch, nil) {
			return false
		}
	}
	return true
}

func (h *heldBatches) drop() {
	for _, batch := range *h {
		batch.Release()
	}
	*h = nil
}
