package plan

import (
	"context"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
)

// Description shows a plan without running it.
type Description struct {
	Parts    []PartDescription `json:"parts"`
	Rows     map[string]int64  `json:"rows"`
	Programs int64             `json:"programs"`
	FreqRows int64             `json:"freq_rows"`
	// EngineSeconds is projected for one process, once `qualify` has measured the engine.
	EngineSeconds  float64          `json:"engine_seconds,omitempty"`
	EstimatedBytes int64            `json:"estimated_bytes"`
	Skipped        []engine.Problem `json:"skipped"`
	LeftOut        []string         `json:"left_out"`
	Warnings       []string         `json:"warnings"`
}

// PartDescription is one part of a Description.
type PartDescription struct {
	Name           string           `json:"name"`
	Level          string           `json:"level"`
	Partitions     int              `json:"partitions"`
	FirstCode      string           `json:"first_code"`
	LastCode       string           `json:"last_code"`
	Rows           map[string]int64 `json:"rows"`
	EstimatedBytes int64            `json:"estimated_bytes"`
	engine.Explanation
}

// Describe plans a request and asks the engine what each part would cost.
func Describe(ctx context.Context, db engine.Database, r Request) (*Description, error) {
	p, err := New(ctx, db, r)
	if err != nil {
		return nil, err
	}
	p.Warnings.Extend(schema.WarnOfDecisions(engine.Variables(p.Tables)))
	d := &Description{
		Rows:     map[string]int64{},
		Skipped:  append([]engine.Problem{}, p.Skipped...),
		LeftOut:  append([]string{}, p.LeftOut...),
		Warnings: append([]string{}, p.Warnings.Brief...),
	}
	for _, part := range p.Parts {
		described, err := describePart(ctx, db, part, r.BatchWidth)
		if err != nil {
			return nil, err
		}
		d.Parts = append(d.Parts, described)
		d.Programs += described.Programs
		d.EngineSeconds += described.Seconds
		d.FreqRows += described.FreqRows
		d.EstimatedBytes += described.EstimatedBytes
		for table, rows := range described.Rows {
			d.Rows[table] += rows
		}
	}
	return d, nil
}

func describePart(ctx context.Context, db engine.Database, part *Part, batchWidth int) (d PartDescription, err error) {
	d = PartDescription{
		Name:           part.Name(),
		Level:          part.Areas.Level.Name,
		Partitions:     len(part.Partitions),
		Rows:           map[string]int64{},
		EstimatedBytes: part.EstimatedBytes(),
	}
	for i, t := range part.Tables {
		d.Rows[t.Entity.Name] = part.Rows(i)
	}
	if len(part.Partitions) == 0 {
		return d, nil
	}
	d.FirstCode = part.Partitions[0].Code
	d.LastCode = part.Partitions[len(part.Partitions)-1].LastCode
	d.Explanation, err = db.Explain(ctx, engine.Request{Areas: part.Areas, Tables: part.Tables, BatchWidth: batchWidth})
	if part.Number > 0 {
		d.Examples = nil // the same but for the area's code
	}
	return d, err
}
