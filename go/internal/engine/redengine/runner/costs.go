package runner

// Costs are the seconds that the engine takes for a program, for each table in it and for each of their rows.
type Costs struct {
	Program float64 `json:"program"`
	Table   float64 `json:"table"`
	Row     float64 `json:"row"`
}

// reportedCosts follow from published timings of one table on the real engine.
var reportedCosts = Costs{Program: 0.7, Row: 10e-6}

// Seconds is the time that so much work takes one process.
func (c Costs) Seconds(programs, tables, rows int64) float64 {
	return c.Program*float64(programs) + c.Table*float64(tables) + c.Row*float64(rows)
}

// Measured returns the costs of this engine on this database, or nil.
func (r *Runner) Measured() *Costs { return r.costs.Load() }

// SetMeasured gives the planner costs to go by.
func (r *Runner) SetMeasured(costs *Costs) { r.costs.Store(costs) }

// MarginalCosts are the seconds for one more table, with its share of a program, and for one more row.
func (r *Runner) MarginalCosts() (table, row float64) {
	costs := reportedCosts
	if measured := r.Measured(); measured != nil {
		costs = *measured
	}
	share := costs.Program / float64(r.Ladder.Style().MaxTables)
	return costs.Table + share, costs.Row
}
