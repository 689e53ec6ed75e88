package plan

import (
	"context"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/schema"
)

// Description shows a plan without running it.
type Description struct {
	Parts          []PartDescription `json:"parts"`
	Rows           map[string]int64  `json:"rows"`
	Programs       int64             `json:"programs"`
	FreqRows       int64             `json:"freq_rows"`
	EstimatedBytes int64             `json:"estimated_bytes"`
	Skipped        []engine.Problem  `json:"skipped"`
	LeftOut        []string          `json:"left_out"`
	Warnings       []string          `json:"warnings"`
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
		Rows: map[string]int64{}, Skipped: append([]engine.Problem{}, p.Skipped...),
		LeftOut: append([]string{}, p.LeftOut...), Warnings: append([]string{}, p.Warnings.Brief...),
	}
	for _, part := range p.Parts {
		out := PartDescription{Name: part.Name(), Level: part.Areas.Level.Name, Partitions: len(part.Partitions), Rows: map[string]int64{}, EstimatedBytes: part.EstimatedBytes()}
		if n := len(part.Partitions); n > 0 {
			out.FirstCode, out.LastCode = part.Partitions[0].Code, part.Partitions[n-1].LastCode
			if out.Explanation, err = db.Explain(ctx, engine.Request{Areas: part.Areas, Tables: part.Tables, BatchWidth: r.BatchWidth}); err != nil {
				return nil, err
			}
		}
		if part.Number > 0 {
			out.Examples = nil // the same but for the area's code
		}
		for i, t := range part.Tables {
			out.Rows[t.Entity.Name] = part.Rows(i)
			d.Rows[t.Entity.Name] += part.Rows(i)
		}
		d.Parts = append(d.Parts, out)
		d.Programs, d.FreqRows, d.EstimatedBytes = d.Programs+out.Programs, d.FreqRows+out.FreqRows, d.EstimatedBytes+out.EstimatedBytes
	}
	return d, nil
}
