package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/engine/redengine/runner"
	"rxdb/go/internal/engine/redengine/spc"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// ErrInexact is in the chain of the error for a real variable whose values may be rounded.
var ErrInexact = errors.New("its values cannot be had exactly")

// smallestTried is how many of the smallest areas are looked at. Errors of rounding cancel in a large one.
const smallestTried = 3

// TryReal looks for rounding of a real variable in a few areas. A check by FREQ would share any rounding of
// a dimension, so the mean of the categories is compared with the engine's AVERAGE.
// If those areas hold no value that rounding would change, CheckReal goes on looking.
func (c *Catalog) TryReal(ctx context.Context, v *schema.Variable) error {
	areas, err := c.areasForReals(ctx, v.Entity)
	if err != nil {
		return err
	}
	proved := false
	for _, area := range areas {
		cells, err := c.Runner.Cells(ctx, c.Select(area), v.FullName(), spc.Freq(spc.Stored(v)))
		if err != nil {
			return err
		}
		telling, err := c.compareMean(ctx, area, v, Summarise(cells))
		if err != nil {
			return err
		}
		proved = proved || telling
	}
	if proved {
		c.provedReals.Store(v.FullName(), true)
	}
	return nil
}

// CheckReal checks the values of one area, unless the variable is known not to be rounded.
func (c *Catalog) CheckReal(ctx context.Context, area Area, v *schema.Variable, values Reals) error {
	if _, proved := c.provedReals.Load(v.FullName()); proved {
		return nil
	}
	telling, err := c.compareMean(ctx, area, v, values)
	if telling {
		c.provedReals.Store(v.FullName(), true)
	}
	if errors.Is(err, ErrInexact) {
		return fault.New(fault.MissingCapability, "%s: %w; leave it out of `variables`", v.FullName(), err)
	}
	return err
}

// areasForReals lists the smallest areas near the entity's home, and the largest.
func (c *Catalog) areasForReals(ctx context.Context, e *schema.Entity) ([]Area, error) {
	for around, err := range c.Surroundings(ctx, e) {
		if err != nil {
			return nil, err
		}
		areas := c.Inhabited(around, e)
		slices.SortStableFunc(areas, func(a, b Area) int { return c.Records(a, e) - c.Records(b, e) })
		if len(areas) > smallestTried {
			areas = append(areas[:smallestTried], areas[len(areas)-1])
		}
		return areas, nil
	}
	return nil, nil
}

// Reals sums up the valid values in the first dimension of a table.
type Reals struct {
	count, sum, absoluteSum float64
	// Some value has a fraction; one that a float32 could not hold; all the digits of a float64.
	fractional, fine, full bool
}

// Summarise reads a table whose first dimension is real.
func Summarise(cells *freq.Cells) (r Reals) {
	values := &cells.Dimensions[0]
	for cell, value := range values.Reals {
		if values.State(cell) != column.Valid {
			continue
		}
		weight := float64(cells.Counts[cell])
		r.count += weight
		r.sum += weight * value
		r.absoluteSum += weight * math.Abs(value)
		if value == math.Trunc(value) {
			continue
		}
		r.fractional = true
		if float64(float32(value)) != value {
			r.fine = true
			r.full = r.full || hasAllDigits(value)
		}
	}
	return r
}

// hasAllDigits reports whether no usual rounding, to digits or to places, could have given a value.
func hasAllDigits(value float64) bool {
	const digits, places = 15, 12
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	// A value that was rounded by arithmetic, and not as text, may be a step or two off.
	step := math.Abs(math.Nextafter(value, math.Inf(1)) - value)
	return math.Abs(rounded-value) > 2*step && decimalPlaces(value) > places
}

func decimalPlaces(value float64) int {
	_, fraction, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return len(fraction)
}

// compareMean fails unless an area's values have the engine's own mean. telling says that rounding would have shown.
func (c *Catalog) compareMean(ctx context.Context, area Area, v *schema.Variable, r Reals) (telling bool, err error) {
	if r.count == 0 || r.full {
		return r.full, nil
	}
	average, err := c.Runner.Cells(ctx, c.Select(area), "the mean of "+v.FullName(), spc.Average(v))
	if passed, fatal := runner.Passed(err); !passed {
		const format = "rxdb cannot tell whether RedEngine rounds them, as its AVERAGE fails: %v"
		return false, cmp.Or(fatal, inexact(format, err))
	}
	// The layout of an AVERAGE is unpublished, so any of its numbers may be the mean.
	numbers := average.Dimensions[0].Reals
	mean := r.sum / r.count
	const epsilon = 0x1p-52
	summingError := (r.count + 4) * epsilon * r.absoluteSum / r.count
	isTheMean := func(number float64) bool { return math.Abs(number-mean) <= summingError }
	isTheMeanRounded := func(number float64) bool {
		places := decimalPlaces(number)
		isShorter := 0 < places && places < decimalPlaces(mean) && places <= mostRoundedPlaces
		return isShorter && math.Abs(number-mean) <= 0.5*math.Pow10(-places)+summingError
	}
	allFloat32 := r.fractional && !r.fine
	switch {
	case slices.ContainsFunc(numbers, isTheMean):
		return r.fine, nil
	case slices.ContainsFunc(numbers, isTheMeanRounded) && !allFloat32:
		return false, inexact("rxdb cannot tell whether RedEngine rounds them, as it rounds its own AVERAGE")
	}
	return false, inexact("RedEngine rounds them in tables: their mean is not its own AVERAGE")
}

// mostRoundedPlaces is the most decimals that a mean can have and still look rounded.
const mostRoundedPlaces = 8

func inexact(format string, args ...any) error {
	return fault.New(fault.MissingCapability, "%w: %s", ErrInexact, fmt.Sprintf(format, args...))
}
