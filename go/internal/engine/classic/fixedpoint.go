package classic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// A fixed-point variable's range and codes are declared in stored units (50001 for 500.01) or in scaled ones.
// Both occur, and nothing in the dictionary says which.

// codeUnit is how many stored units make one unit of a special code.
func codeUnit(v *schema.Variable) float64 { return math.Pow10(v.Decimals - v.CodeDecimals) }

// findCodeUnits sets CodeDecimals for each fixed-point variable that has codes.
func (db *database) findCodeUnits(ctx context.Context) error {
	for _, e := range db.schema.Entities {
		for _, v := range e.Variables {
			if v.Decimals == 0 || db.columns[e][v.Name].storage == storageDBL {
				continue
			}
			scaled, err := db.codesAreScaled(ctx, v)
			if err != nil {
				return err
			}
			if !scaled {
				v.CodeDecimals = v.Decimals
			}
		}
	}
	return nil
}

func (db *database) codesAreScaled(ctx context.Context, v *schema.Variable) (bool, error) {
	c := db.columns[v.Entity][v.Name]
	codes := declaredCodes(v)
	if len(codes) == 0 {
		return true, nil // 0 is the same in both units
	}
	if len(v.Ranges) == 0 && (v.Missing != nil || v.NotApplicable != nil) {
		return false, nil // nothing can show otherwise
	}
	top := slices.Max(codes)
	if len(v.Ranges) > 0 {
		byMax := func(a, b schema.Range) int { return cmp.Compare(a.Max, b.Max) }
		top = slices.MaxFunc(v.Ranges, byMax).Max
	}
	// Redatam gives a packed column just the bits that its greatest code needs.
	greatest := max(top, slices.Max(codes))
	fitsWidth := func(stored float64) bool { return c.packed() && bits.Len64(uint64(stored)) == c.bits }
	fractional := func(code float64) bool { return code != math.Trunc(code) }
	switch {
	case fractional(top), slices.ContainsFunc(codes, fractional), fitsWidth(greatest * math.Pow10(v.Decimals)):
		return true, nil
	case fitsWidth(greatest), c.file.problem != "", v.Entity.Rows == nil:
		return false, nil
	}
	return db.valuesPassTheRange(ctx, v, codes, top)
}

// declaredCodes lists a variable's special and labelled codes other than 0.
func declaredCodes(v *schema.Variable) (codes []float64) {
	all := []*float64{v.Missing, v.NotApplicable}
	for _, category := range v.Categories {
		all = append(all, parseNumber(category.Code))
	}
	for _, code := range all {
		if code != nil && *code != 0 {
			codes = append(codes, *code)
		}
	}
	return codes
}

// valuesPassTheRange reports whether the stored numbers go beyond the top of the range, as they do if it is scaled.
// A stray value does not outweigh many that are exactly a special code.
func (db *database) valuesPassTheRange(
	ctx context.Context, v *schema.Variable, codes []float64, top float64,
) (bool, error) {
	const (
		codesPerStray = 4
		enough        = 1000
	)
	scale := math.Pow10(v.Decimals)
	var beyond, unscaledCodes int
	err := db.eachWindow(ctx, v.KeepingCodes(), func(vector *column.Vector) bool {
		for row := range vector.Len() {
			stored := math.Round(vector.Values.Number(vector.Entry(row)) * scale)
			switch {
			case stored <= top:
			case slices.Contains(codes, stored):
				unscaledCodes++
			default:
				beyond++
			}
		}
		return beyond+unscaledCodes < enough
	})
	if _, bad := errors.AsType[*badValue](err); bad {
		err = nil // reading the variable reports it
	}
	return beyond*codesPerStray > unscaledCodes, err
}
