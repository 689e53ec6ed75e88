package expression

import (
	"fmt"
	"math"
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/duckdb"
)

// fold is an aggregate of integers that needs no grouping by DuckDB: each row has a term,
// which is an ordinary expression, and an owner's terms are added up or compared as they come.
type fold struct {
	term *Expression
	kind foldKind
}

type foldKind int

const (
	total foldKind = iota
	least
	greatest
)

// folds gives the aggregates that are folds, with the SQL for a row's term given the argument's.
var folds = map[string]struct {
	kind foldKind
	term string
}{
	"count_star": {total, "1%s"},
	"count":      {total, "CASE WHEN %s IS NOT NULL THEN 1 END"},
	"count_if":   {total, "CASE WHEN %s THEN 1 END"},
	"countif":    {total, "CASE WHEN %s THEN 1 END"},
	"sum":        {total, "%s"},
	"min":        {least, "%s"},
	"bool_and":   {least, "%s"},
	"max":        {greatest, "%s"},
	"bool_or":    {greatest, "%s"},
}

// asFold returns nil for an aggregate that is none. Its arguments have been resolved and bound.
func (c *compiler) asFold(node duckdb.Node, a *aggregate) (_ *fold, err error) {
	known, isFold := folds[strings.ToLower(node.Text("function_name"))]
	arguments := node.Nodes("children")
	if !isFold || a.Type != column.Int64 || node["distinct"] == true || len(arguments) > 1 {
		return nil, nil
	}
	var argument string
	if len(arguments) == 1 {
		if argument, err = duckdb.Render(c.ctx, arguments[0]); err != nil {
			return nil, err
		}
	}
	term := &Expression{formula: a.formula, source: c.source, text: c.text}
	term.inputs = a.inputs[1:]
	term.sql = fmt.Sprintf(known.term, argument)
	if filter := node.Node("filter"); filter != nil {
		condition, err := duckdb.Render(c.ctx, filter)
		if err != nil {
			return nil, err
		}
		term.sql = fmt.Sprintf("CASE WHEN %s THEN %s END", condition, term.sql)
	}
	return &fold{term: term, kind: known.kind}, nil
}

// start is what leaves any term as it is.
func (k foldKind) start() int64 {
	return [...]int64{total: 0, least: math.MaxInt64, greatest: math.MinInt64}[k]
}

// apply folds each term into its owner's value. It reports whether a total has overflowed.
func (k foldKind) apply(values, owners, terms []int64) (overflowed bool) {
	terms = terms[:len(owners)]
	var carries int64 // has its sign bit set once a sum has changed sign against both of its parts
	switch k {
	case least:
		for row, owner := range owners {
			values[owner] = min(values[owner], terms[row])
		}
	case greatest:
		for row, owner := range owners {
			values[owner] = max(values[owner], terms[row])
		}
	default:
		for row, owner := range owners {
			sum := values[owner] + terms[row]
			carries |= (values[owner] ^ sum) & (terms[row] ^ sum)
			values[owner] = sum
		}
	}
	return carries < 0
}
