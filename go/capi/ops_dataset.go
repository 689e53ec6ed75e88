package main

import (
	"os"

	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

func init() {
	register("is_dataset", func(_ *call, request struct{ Path string }) (any, error) {
		return dataset.IsIn(os.DirFS(request.Path)), nil
	})
	register("load", func(_ *call, request struct {
		Path string
		schema.Reading
	}) (any, error) {
		d, err := dataset.Load(request.Path)
		if err != nil {
			return nil, err
		}
		if err := d.Schema.DecideForDataset(request.Reading); err != nil {
			return nil, err
		}
		handle := keep(d, nil)
		return map[string]any{"handle": handle, "fingerprint": d.Manifest.Fingerprint, "subset": d.Subset()}, nil
	})
	on("manifest", use[*dataset.Dataset], func(_ *call, d *dataset.Dataset, _ sourceRequest) (any, error) {
		return d.Manifest, nil
	})
}
