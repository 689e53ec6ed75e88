// Package compare says how two datasets differ: in which tables, variables and areas.
package compare

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/digest"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/duckdb"
)

// Datasets lists the differences in logical rows, one to a line. Labels and file boundaries play no part.
// The datasets' files must have been checked against their manifests, whose digests it trusts.
func Datasets(ctx context.Context, left, right *dataset.Dataset) ([]string, error) {
	if left.Manifest.Fingerprint == right.Manifest.Fingerprint {
		return []string{}, nil
	}
	views := map[string][]string{}
	var digests [2]map[string]digest.Digest
	for side, d := range []*dataset.Dataset{left, right} {
		var err error
		if digests[side], err = digestsOf(d); err != nil {
			return nil, err
		}
		for name, files := range d.Views() {
			views[view(side, name)] = files
		}
	}
	db, err := duckdb.Open(ctx, views, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	defer db.Close()

	shared, lines := overlap("tables", left.TableNames(), right.TableNames())
	for _, name := range shared {
		tables := [2]*dataset.StoredTable{
			left.Table(left.Schema.Named(name)),
			right.Table(right.Schema.Named(name)),
		}
		found, err := compareTables(ctx, db, tables, digests[0][name].Differences(digests[1][name]))
		if err != nil {
			return nil, err
		}
		lines = append(lines, found...)
	}
	if len(lines) == 0 {
		const line = "the values agree key by key, but the order of rows or columns, or a column's type, differs"
		return []string{line}, nil
	}
	return lines, nil
}

func digestsOf(d *dataset.Dataset) (map[string]digest.Digest, error) {
	checkpoints := make([]*dataset.Checkpoint, len(d.Manifest.Parts))
	for i, part := range d.Manifest.Parts {
		if _, err := dataset.ReadDocument(d.Dir, dataset.CheckpointPath(part.Name), &checkpoints[i]); err != nil {
			return nil, fault.Wrap(fault.OutputCorruption, err, "the dataset in %s is damaged", d.Dir)
		}
	}
	return dataset.Digests(checkpoints), nil
}

var sides = [2]string{"left", "right"}

func view(side int, table string) string { return sides[side] + " " + table }

// overlap returns the names on both sides, and a line for each side that has others.
func overlap(what string, left, right []string) (shared, lines []string) {
	for side, only := range [2][]string{without(left, right), without(right, left)} {
		if len(only) > 0 {
			lines = append(lines, fmt.Sprintf("%s only in the %s: %s", what, sides[side], strings.Join(only, ", ")))
		}
	}
	return without(left, without(left, right)), lines
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
