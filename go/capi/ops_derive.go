package main

import (
	"slices"
	"sync"

	"rxdb/go/internal/analysis/derive"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/schema"
)

// view is what a Database or Dataset holds once it has variables of the user's.
// A database opens again when its files change, so the definitions are kept, and applied again then.
type view struct {
	stored      any // a *database or a *dataset.Dataset
	definitions []derive.Definition

	mutex   sync.Mutex
	builtOn *schema.Schema
	built   scan.Source
}

// over returns the stored source with the view's variables.
func (v *view) over(c *call, source scan.Source) (_ scan.Source, err error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	stored := source.Schema()
	if v.builtOn == stored {
		return v.built, nil
	}
	for _, definition := range v.definitions {
		if source, err = derive.Define(c, source, definition); err != nil {
			return nil, err
		}
	}
	v.builtOn = stored
	v.built = source
	return source, nil
}

func init() {
	onRecords("define", func(c *call, source scan.Source, request struct {
		sourceRequest
		Definition derive.Definition
	}) (any, error) {
		built, err := derive.Define(c, source, request.Definition)
		if err != nil {
			return nil, err
		}
		held, err := use[any](c, request.Source)
		if err != nil {
			return nil, err
		}
		next := &view{stored: held, builtOn: scan.Stored(source).Schema(), built: built}
		if earlier, isView := held.(*view); isView {
			next.stored = earlier.stored
			next.definitions = slices.Clone(earlier.definitions)
		}
		next.definitions = append(next.definitions, request.Definition)
		return map[string]any{"handle": c.keepWithUses(next, func() {})}, nil
	})
}
