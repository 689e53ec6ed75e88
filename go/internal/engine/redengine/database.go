package redengine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/cache"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/fallback"
	"rxdb/go/internal/engine/redengine/stage"
	"rxdb/go/internal/engine/redengine/worker"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

type database struct {
	catalog  *catalog.Catalog
	pool     *worker.Pool
	greeting *worker.Greeting
	files    []engine.File
	runtime  engine.Runtime
	// badNumbers has the scopes whose records the engine numbers wrongly.
	badNumbers map[string]engine.Problem

	entry cache.Entry
	// opening is what the ladder had learnt when the database was first opened. A later failure may be chance.
	opening fallback.State
	// rememberedAt is the number of programs that had run when the entry was last written.
	rememberedAt atomic.Int64

	trying sync.Mutex
	trials map[string]*engine.Problem // by full name; nil for a variable that works
}

func (db *database) Schema() *schema.Schema                  { return db.catalog.Schema }
func (db *database) Runtime() engine.Runtime                 { return db.runtime }
func (db *database) Files([]engine.Projection) []engine.File { return db.files }
func (db *database) Workers() int                            { return worker.DefaultSize() }

func (db *database) Fallbacks() []engine.Fallback { return db.catalog.Runner.Ladder.State().Taken }

func (db *database) FilesArrived() bool { return false }

func (db *database) Rows(e *schema.Entity) int { return db.catalog.Rows(e) }

func (db *database) Offsets(e *schema.Entity, parents column.Span, buffer []uint32) ([]uint32, error) {
	return db.catalog.Offsets(e, parents, buffer)
}

func (db *database) LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error {
	return db.catalog.LocalCodes(area, rows, into)
}

func (db *database) Traits() engine.Traits {
	return engine.Traits{LabelsComeWithData: true, Batched: true}
}

func (db *database) Close() error {
	db.pool.Close()
	return nil
}

func (db *database) Warnings() (warnings []string) {
	for _, e := range db.Schema().Entities {
		if problem := db.catalog.Problem(e); problem != nil {
			warnings = append(warnings, problem.String())
		} else if err := db.numbersFailure(e); err != nil {
			warnings = append(warnings, err.Error())
		}
		for _, v := range e.Variables {
			if catalog.HasOwnAlias(v) {
				const warning = " has an alias equal to its name, which RedEngine is known to reject as ambiguous"
				warnings = append(warnings, v.FullName()+warning)
			}
		}
	}
	return append(warnings, db.pool.Warnings()...)
}

func (db *database) Counts(ctx context.Context, areas engine.Areas, e *schema.Entity) (counts []int64, _ error) {
	if problem := db.catalog.Problem(e); problem != nil {
		return nil, fault.New(problem.Kind, "%s", problem)
	}
	if e.IsRecord() {
		defer db.remember()
		if err := db.catalog.Count(ctx, areas, e); err != nil {
			return nil, err
		}
	}
	for _, area := range catalog.Each(areas.Level, areas.Spans...) {
		counts = append(counts, int64(db.catalog.Records(area, e)))
	}
	return counts, nil
}

// Undecodable finds nothing: the engine does the decoding.
func (db *database) Undecodable(context.Context, []engine.Projection) ([]engine.Problem, error) {
	return nil, nil
}

func (db *database) Explain(ctx context.Context, request engine.Request) (engine.Explanation, error) {
	return stage.Explain(ctx, db.catalog, request)
}

func (db *database) Fetch(ctx context.Context, request engine.Request) (engine.Records, error) {
	for _, table := range request.Tables {
		if err := db.numbersFailure(table.Entity.Scope()); err != nil && table.Entity.IsRecord() {
			return nil, err
		}
		if problem := db.catalog.Problem(table.Entity); problem != nil {
			return nil, fault.New(problem.Kind, "%s", problem)
		}
		if err := refuseKeptCodes(table.Variables); err != nil {
			return nil, err
		}
	}
	request.Workers = cmp.Or(request.Workers, db.Workers())
	if request.Apart {
		defer db.pool.Widen(request.Workers)()
	} else {
		db.pool.Resize(request.Workers)
	}
	records, err := stage.Fetch(ctx, db.catalog, request)
	if kind := fault.KindOf(err); kind == fault.Validation || kind == fault.Identity {
		db.forget() // what was remembered may be the cause
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}

func refuseKeptCodes(variables []*schema.Variable) error {
	for _, v := range variables {
		if v.KeptCodes {
			return fault.New(fault.Usage, "`keep_codes` cannot apply to %s, "+
				"because RedEngine does not reveal the stored special codes; use its state column", v.FullName())
		}
	}
	return nil
}
