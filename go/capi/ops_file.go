package main

import (
	"rxdb/go/internal/analysis/export"
	"rxdb/go/internal/base/durable"
)

type fileRequest struct {
	File uint64 `json:"file"`
}

func (r fileRequest) handle() uint64 { return r.File }

// These serve files that Python writes. Dropping the handle discards a file that was not committed.
func init() {
	register("file.begin", func(_ *call, to export.Destination) (any, error) {
		file, err := to.Begin()
		if err != nil {
			return nil, err
		}
		return map[string]any{"handle": keep(file, file.Discard), "temporary": file.Temporary}, nil
	})
	on("file.commit", use[*durable.Replacement], func(_ *call, file *durable.Replacement, _ fileRequest) (any, error) {
		return nil, file.Commit()
	})
}
