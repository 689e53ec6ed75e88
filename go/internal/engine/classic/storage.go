package classic

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"rxdb/go/internal/engine/classic/plain"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

const maxTextBytes = 32_767

// storage is how a column file lays out its values.
type storage string

const (
	storageBIN storage = "BIN" // bit-packed, in big-endian words
	storagePCK storage = "PCK" // bit-packed, in little-endian words
	storageCHR storage = "CHR" // fixed-width text, which may hold a number
	storageINT storage = "INT"
	storageLNG storage = "LNG"
	storageDBL storage = "DBL"
)

// storedColumn is one variable's file.
type storedColumn struct {
	file    dataFile
	storage storage
	bits    int // per value
	signed  bool
	plain   plain.Column
	// codes caches every possible value of a narrow packed column: as declared, with KeptCodes and with KeptMissing.
	codes [3]struct {
		sync.Once
		column.Values
	}
}

func (c *storedColumn) packed() bool { return c.storage == storageBIN || c.storage == storagePCK }

// declare sets the layout, and the type that follows from it.
func (c *storedColumn) declare(v *schema.Variable, storageName, size string) {
	c.storage = storage(strings.ToUpper(strings.TrimSpace(storageName)))
	width, _ := strconv.Atoi(strings.Trim(size, " \t\r\n\x00"))
	fixedBits, fixed := map[storage]int{storageINT: 16, storageLNG: 32, storageDBL: 64}[c.storage]
	switch {
	case fixed: // their declared size is unreliable
		c.bits = fixedBits
	case c.packed() && 1 <= width && width <= 32:
		c.bits = width
	case c.storage == storageCHR && 1 <= width && width <= maxTextBytes:
		c.bits = 8 * width
	default:
		c.file.problem = fmt.Sprintf("its storage (type %.20q, size %.20q) is not one that rxdb can read", storageName, size)
	}
	negative := func(code *float64) bool { return code != nil && *code < 0 }
	c.signed = negative(v.Missing) || negative(v.NotApplicable) || slices.ContainsFunc(v.Ranges, func(r schema.Range) bool { return r.Min < 0 })

	switch {
	case v.Kind == schema.String:
		v.Type, v.Width = column.Text, c.bits/8
	case v.Kind == schema.Real || c.storage == storageDBL:
		v.Type = column.Float64
	case c.storage == storageCHR && width <= 9, c.bits < 32, c.storage == storageLNG && c.signed:
		v.Type = column.Int32
	default:
		v.Type = column.Int64
	}
	known := v.Kind == schema.Integer || v.Kind == schema.Real || v.Kind == schema.String && c.storage == storageCHR
	if !known && c.file.problem == "" {
		c.file.problem = fmt.Sprintf("rxdb cannot read type %.20q stored as %s", v.Kind, c.storage)
	}
	v.HasStates = v.Kind != schema.String && (v.Missing != nil || v.NotApplicable != nil || c.storage == storageCHR)
}

// bytesFor is the length of a file of this many rows at this many bits each.
func (c *storedColumn) bytesFor(rows, bits int) int64 {
	if c.storage == storagePCK {
		return (int64(rows)*int64(bits) + 31) / 32 * 4
	}
	return (int64(rows)*int64(bits) + 7) / 8
}
