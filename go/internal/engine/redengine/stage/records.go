package stage

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"sync"

	"rxdb/go/internal/column"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/redengine/catalog"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
	"rxdb/go/internal/schema"
)

// blockRows bounds what Read decodes beyond the rows that it was asked for.
const blockRows = 1 << 14

// Records implements engine.Records.
type Records struct {
	*catalog.Catalog
	request  engine.Request
	nestings map[*schema.Entity]*nesting
	store    store

	mutex   sync.Mutex // guards the columns while they fill
	columns map[string]*stagedColumn
}

type stagedColumn struct {
	blocks []block
	counts []extent
	coding schema.Coding
}

// block is a run of one variable's rows.
type block struct {
	rows engine.Span
	extent
}

func newRecords(c *catalog.Catalog, request engine.Request) (_ *Records, err error) {
	request.BatchWidth = cmp.Or(request.BatchWidth, DefaultWidth)
	if request.BatchWidth < 1 || request.BatchWidth > maxWidth {
		return nil, fault.New(fault.Usage, "batch_width must be from 1 to %d, not %d; each variable more doubles the engine's work", maxWidth, request.BatchWidth)
	}
	r := &Records{Catalog: c, request: request, nestings: map[*schema.Entity]*nesting{}, columns: map[string]*stagedColumn{}}
	for _, table := range request.Tables {
		if table.Entity.IsRecord() {
			if r.nestings[table.Entity], err = r.newNesting(table.Entity); err != nil {
				return nil, err
			}
		}
		for _, v := range table.Variables {
			r.columns[v.FullName()] = &stagedColumn{}
		}
	}
	return r, nil
}

// Fetch runs a request's programs, on up to workers processes at once.
func Fetch(ctx context.Context, c *catalog.Catalog, request engine.Request, workers int) (*Records, error) {
	r, err := newRecords(c, request)
	if err != nil {
		return nil, err
	}
	if err := r.fill(ctx, workers); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Records) fill(ctx context.Context, workers int) error {
	programs, err := r.programs()
	if err != nil {
		return err
	}
	err = parallel.Each(ctx, workers, len(programs), func(ctx context.Context, i int) error {
		return r.Run(ctx, r.Select(programs[i].area), programs[i].tasks...)
	})
	for i := 0; i < len(r.request.Tables) && err == nil; i++ {
		err = r.finishLinks(r.request.Tables[i].Entity)
	}
	for _, c := range r.columns {
		slices.SortFunc(c.blocks, func(a, b block) int { return a.rows.Lo - b.rows.Lo })
	}
	return err
}

// programs cuts the jobs into programs, so that even one huge area keeps every worker busy.
func (r *Records) programs() (programs []job, err error) {
	jobs, err := r.plan()
	for _, j := range jobs {
		for _, tasks := range r.Pack(j.tasks) {
			programs = append(programs, job{j.area, tasks})
		}
	}
	return programs, err
}

// Explain describes the programs that Fetch would run.
func Explain(c *catalog.Catalog, request engine.Request) (out engine.Explanation, err error) {
	r, err := newRecords(c, request)
	if err != nil {
		return out, err
	}
	programs, err := r.programs()
	for _, program := range programs {
		out.Programs++
		for _, task := range program.tasks {
			out.FreqRows += task.Rows
		}
		if program.area == programs[0].area {
			text, err := r.Text(r.Select(program.area), program.tasks)
			if err != nil {
				return out, err
			}
			out.Examples = append(out.Examples, text)
		}
	}
	return out, err
}

// gather returns the given entries of a list, in that order.
func gather(from *column.Values, entries []uint32) *column.Values {
	out := &column.Values{Type: from.Type}
	if from.Type != column.Int64 {
		for _, entry := range entries {
			out.AppendFrom(from, int(entry))
		}
		return out
	}
	out.Ints = make([]int64, len(entries))
	for i, entry := range entries {
		out.Ints[i] = from.Ints[entry]
	}
	if len(from.States) > 0 {
		out.States = make([]column.State, len(entries))
		for i, entry := range entries {
			out.States[i] = from.State(int(entry))
		}
	}
	return out
}

// keepValues stores a variable's rows from first on; cellOf gives each row's entry.
func (r *Records) keepValues(v *schema.Variable, first int, values *column.Values, cellOf []uint32) error {
	for entries := range slices.Chunk(cellOf, blockRows) {
		where, err := r.store.put(gather(values, entries))
		if err != nil {
			return err
		}
		r.mutex.Lock()
		c := r.columns[v.FullName()]
		c.blocks = append(c.blocks, block{engine.Span{Lo: first, Hi: first + len(entries)}, where})
		r.mutex.Unlock()
		first += len(entries)
	}
	return nil
}

func (r *Records) keepCounts(v *schema.Variable, cells *freq.Cells) error {
	coding := cells.Coding
	cells.Coding = schema.Coding{}
	where, err := r.store.put(cells)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	c := r.columns[v.FullName()]
	c.counts = append(c.counts, where)
	c.coding.Merge(coding)
	return err
}

// Read implements engine.Records.
func (r *Records) Read(v *schema.Variable, rows engine.Span, into *column.Vector) error {
	out, blocks := into.Own(v.Type), r.columns[v.FullName()].blocks
	blocks = blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].rows.Hi > rows.Lo }):]
	for row := rows.Lo; row < rows.Hi; blocks = blocks[1:] {
		if len(blocks) == 0 || blocks[0].rows.Lo > row {
			return fault.New(fault.Internal, "row %d of %s was not fetched", row, v.FullName())
		}
		var values column.Values
		if err := r.store.get(blocks[0].extent, &values); err != nil {
			return err
		}
		first, end := blocks[0].rows.Lo, min(rows.Hi, blocks[0].rows.Hi)
		appendRange(out, &values, row-first, end-first)
		row = end
	}
	return nil
}

func appendRange(out, from *column.Values, lo, hi int) {
	if from.Type != column.Int64 {
		for i := lo; i < hi; i++ {
			out.AppendFrom(from, i)
		}
		return
	}
	if len(from.States) > 0 || len(out.States) > 0 {
		out.States = append(out.States, make([]column.State, len(out.Ints)+hi-lo-len(out.States))...)
		if len(from.States) > 0 {
			copy(out.States[len(out.Ints):], from.States[lo:hi])
		}
	}
	out.Ints = append(out.Ints, from.Ints[lo:hi]...)
}

// Count implements engine.Records.
func (r *Records) Count(_ context.Context, v *schema.Variable, add func(*column.Values, []int64)) error {
	for _, where := range r.columns[v.FullName()].counts {
		var cells freq.Cells
		if err := r.store.get(where, &cells); err != nil {
			return err
		}
		add(&cells.Dimensions[0], cells.Counts)
	}
	return nil
}

// Coding implements engine.Records.
func (r *Records) Coding(v *schema.Variable) schema.Coding { return r.columns[v.FullName()].coding }

// Close implements engine.Records.
func (r *Records) Close() error { return r.store.close() }
