// Package classic reads .dic and .dicx databases natively.
package classic

import (
	"cmp"
	"context"
	"path/filepath"

	"golang.org/x/text/encoding"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic/plain"
	"rxdb/go/internal/model/schema"
)

type database struct {
	*dictionary
	file       engine.File
	text       encoding.Encoding
	codeDigits map[*schema.Entity]int
	plainTree  *plain.Tree
	options    engine.Options
	absent     []string // the declared paths that led nowhere
}

// Open reads a dictionary and checks its files. Absent or damaged data files do
// not fail it: they are reported by Warnings and Unavailable.
func Open(ctx context.Context, options engine.Options) (engine.Database, error) {
	path, err := filepath.Abs(options.Path)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot find %s", options.Path)
	}
	db := &database{options: options, codeDigits: map[*schema.Entity]int{}}
	asked, err := askedEncoding(options.Encoding)
	if err != nil {
		return nil, err
	}
	if db.file, err = engine.Stat(path, filepath.Base(path)); err != nil {
		return nil, err
	}
	if db.file.Size > maxDictionaryBytes {
		return nil, fault.New(fault.DatabaseOpen, "%s has %d bytes, beyond the limit of %d for a dictionary",
			path, db.file.Size, maxDictionaryBytes)
	}
	if db.dictionary, err = readDictionary(path, asked); err != nil {
		return nil, err
	}
	if err := db.locateFiles(); err != nil {
		return nil, err
	}
	if err := db.countRows(ctx); err != nil {
		return nil, err
	}
	db.checkLengths()
	if err := db.chooseEncoding(asked); err != nil {
		return nil, err
	}
	if err := db.findCodeUnits(ctx); err != nil {
		return nil, err
	}
	db.classifyAreas()
	db.newPlainReader()
	return db, nil
}

func (db *database) Schema() *schema.Schema { return db.schema }
func (db *database) Workers() int           { return parallel.Cores() }
func (db *database) Close() error           { return nil }

func (db *database) Traits() engine.Traits { return engine.Traits{RandomAccess: true} }

func (db *database) Runtime() engine.Runtime {
	capabilities := map[string]*bool{engine.TableView: new(false)}
	for _, name := range engine.CoreCapabilities {
		capabilities[name] = new(true)
	}
	return engine.Runtime{Engine: engine.Native, Encoding: encodingName(db.text), Capabilities: capabilities}
}

func (db *database) Files(tables []engine.Projection) []engine.File {
	if tables == nil {
		tables = engine.Everything(db.schema)
	}
	files := []engine.File{db.file}
	seen := map[string]bool{"": true} // a file that was not found has no path
	add := func(f *dataFile) {
		if !seen[f.Path] {
			files = append(files, f.File)
			seen[f.Path] = true
		}
	}
	for _, table := range tables {
		for _, e := range table.Entity.Path() {
			add(db.pointers[e])
			if e.Area {
				add(&db.codeColumn(e).file)
			}
		}
		for _, v := range table.Variables {
			add(&db.columns[v.Entity][v.Name].file)
		}
	}
	return files
}

func (db *database) codeColumn(area *schema.Entity) *storedColumn {
	return db.columns[area][area.VariableNamed(area.CodeVariable).Name]
}

func (db *database) Partition(_ context.Context, wanted engine.Request, asked *schema.Entity) (*schema.Entity, error) {
	return cmp.Or(asked, wanted.Areas.Level), nil
}

func (db *database) Fallbacks() []engine.Fallback { return nil }
func (db *database) Findings() []byte             { return nil }

func (db *database) Explain(context.Context, engine.Request) (engine.Explanation, error) {
	return engine.Explanation{}, nil
}

// records needs no fetching: the files can be read at any row.
type records struct {
	*database
	areas engine.Areas
}

func (db *database) Fetch(_ context.Context, request engine.Request) (engine.Records, error) {
	return &records{database: db, areas: request.Areas}, nil
}

func (r *records) Coding(*schema.Variable) schema.Coding { return schema.Coding{} }
