package digest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rxdb/go/internal/model/column"
)

// maxListed is the most distinct values that Frequencies lists one by one.
const maxListed = 500

// maxDetails is the most values that a message names.
const maxDetails = 5

// Frequencies is how often each value and state of a variable occurs.
type Frequencies struct {
	Rows int64 `json:"rows"`
	// Sum adds the hash of every row's value or state, and so stands for the whole table of frequencies.
	Sum Sum `json:"sum"`
	// Counts spells that table out, unless it is too long.
	Counts map[string]int64 `json:"counts,omitempty"`
}

// Differs says how found differs from the source's f, or "" if it does not.
func (f Frequencies) Differs(found Frequencies) string {
	if f.Rows == found.Rows && f.Sum == found.Sum && maps.Equal(f.Counts, found.Counts) {
		return ""
	}
	var details []string
	if len(f.Counts) > 0 && len(found.Counts) > 0 {
		both := maps.Clone(f.Counts)
		maps.Copy(both, found.Counts)
		for _, value := range slices.Sorted(maps.Keys(both)) {
			inSource, here := f.Counts[value], found.Counts[value]
			if here != inSource && len(details) < maxDetails {
				detail := fmt.Sprintf("%s occurs %d times, and %d in the source", value, here, inSource)
				details = append(details, detail)
			}
		}
	}
	if len(details) == 0 {
		return fmt.Sprintf("the frequencies of its %d rows differ from those of the source's %d", found.Rows, f.Rows)
	}
	return strings.Join(details, "; ")
}

// Counter gathers Frequencies in bounded memory.
type Counter struct {
	rows    int64
	sum     Sum
	entries column.Dictionary
	counts  []int64
}

func (c *Counter) tooMany() bool { return len(c.counts) > maxListed }

// Add counts entries, given their hashes. With nil counts, each occurs once.
func (c *Counter) Add(values *column.Values, hashes []uint64, counts []int64) {
	timesOf := func(i int) int64 {
		if counts == nil {
			return 1
		}
		return counts[i]
	}
	var rows int64
	var sum uint64
	for i, hash := range hashes {
		rows += timesOf(i)
		sum += uint64(timesOf(i)) * hash
	}
	c.rows += rows
	c.sum += Sum(sum)
	for i := 0; i < len(hashes) && !c.tooMany(); i++ {
		if timesOf(i) == 0 {
			continue
		}
		entry := c.entries.AddHashed(values, i, hashes[i])
		if entry == len(c.counts) {
			c.counts = append(c.counts, 0)
		}
		c.counts[entry] += timesOf(i)
	}
}

// Merge takes in another counter's rows.
func (c *Counter) Merge(other *Counter) {
	// Add would miss the rows that other no longer lists.
	rows := c.rows + other.rows
	sum := c.sum + other.sum
	c.Add(&other.entries.Values, other.entries.Hashes(nil), other.counts)
	c.rows = rows
	c.sum = sum
}

// Frequencies is the result so far.
func (c *Counter) Frequencies() Frequencies {
	f := Frequencies{Rows: c.rows, Sum: c.sum}
	if !c.tooMany() {
		f.Counts = make(map[string]int64, len(c.counts))
		for entry, n := range c.counts {
			f.Counts[c.entries.Describe(entry)] += n
		}
	}
	return f
}
