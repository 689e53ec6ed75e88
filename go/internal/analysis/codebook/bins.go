package codebook

import (
	"math"
	"sort"
	"strconv"

	"rxdb/go/internal/base/words"
	"rxdb/go/internal/model/schema"
)

// bins counts numbers in intervals of one round width.
type bins struct {
	// edges has each bin's least number, and then the first that is beyond the last.
	edges []float64
	rows  []int64
	whole bool
}

// newBins covers low to high, which differ. It returns nil if floating point cannot tell such edges apart.
func newBins(low, high float64, whole bool) *bins {
	const finest = 1e-12
	least := (high - low) / (mostBars - 2) // each end can add a bin
	if least < finest*max(math.Abs(low), math.Abs(high), finest) {
		return nil
	}
	width := roundWidth(least)
	b := &bins{whole: whole}
	step := math.Floor(low / width)
	if edge(step, width) > low {
		step--
	}
	for ; len(b.edges) == 0 || b.edges[len(b.edges)-1] <= high; step++ {
		b.edges = append(b.edges, edge(step, width))
	}
	b.rows = make([]int64, len(b.edges)-1)
	return b
}

// roundWidth is 1, 2 or 5 times a power of ten.
func roundWidth(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

// edge multiplies, and rounds the error away, so that 0.3 falls in the bin that starts at 3 times 0.1.
func edge(step, width float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(step*width, 'g', 15, 64), 64)
	return rounded
}

func (b *bins) add(number float64, rows int64) {
	bin := sort.Search(len(b.rows)-1, func(i int) bool { return number < b.edges[i+1] })
	b.rows[bin] += rows
}

func (b *bins) bars(language words.Language) (bars []Bar) {
	for i, rows := range b.rows {
		from := schema.FormatCode(b.edges[i])
		label := words.FromToUnder.In(language, from, schema.FormatCode(b.edges[i+1]))
		if b.whole {
			label = words.FromTo.In(language, from, schema.FormatCode(b.edges[i+1]-1))
		}
		bars = append(bars, Bar{Label: label, Rows: rows})
	}
	return bars
}
