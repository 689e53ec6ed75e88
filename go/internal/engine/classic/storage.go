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

var bitsOfFixedTypes = map[storage]int{storageINT: 16, storageLNG: 32, storageDBL: 64}

// storedColumn is one variable's file.
type storedColumn struct {
	file    dataFile
	storage storage
	bits    int // per value
	signed  bool
	plain   plain.Column
	// meanings caches every possible value of a narrow packed column, for each way of reading it.
	meanings struct{ declared, keptCodes, keptMissing codeList }
}

type codeList struct {
	sync.Once
	column.Values
}

func (c *storedColumn) packed() bool { return c.storage == storageBIN || c.storage == storagePCK }

// declare sets the layout, and the type that follows from it.
func (c *storedColumn) declare(v *schema.Variable, storageName, size string) {
	c.storage = storage(strings.ToUpper(strings.TrimSpace(storageName)))
	width, _ := strconv.Atoi(strings.Trim(size, " \t\r\n\x00"))
	fixedBits, fixed := bitsOfFixedTypes[c.storage]
	switch {
	case fixed: // their declared size is unreliable
		c.bits = fixedBits
	case c.packed() && 1 <= width && width <= 32:
		c.bits = width
	case c.storage == storageCHR && 1 <= width && width <= maxTextBytes:
		c.bits = 8 * width
	default:
		c.file.problem = fmt.Sprintf("its storage (type %.20q, size %.20q) is not one that rxdb can read",
			storageName, size)
	}
	v.StoredBits = c.bits
	c.signed = hasNegativeCodes(v)
	v.Type = c.valueType(v.Kind, width)
	if v.Kind == schema.String {
		v.Width = c.bits / 8
	}
	if !c.canHold(v.Kind) && c.file.problem == "" {
		c.file.problem = fmt.Sprintf("rxdb cannot read type %.20q stored as %s", v.Kind, c.storage)
	}
	hasSpecialCodes := v.Missing != nil || v.NotApplicable != nil
	mayBeBlank := c.storage == storageCHR
	v.HasStates = v.Kind != schema.String && (hasSpecialCodes || mayBeBlank)
}

func hasNegativeCodes(v *schema.Variable) bool {
	negative := func(code *float64) bool { return code != nil && *code < 0 }
	startsBelowZero := func(r schema.Range) bool { return r.Min < 0 }
	return negative(v.Missing) || negative(v.NotApplicable) || slices.ContainsFunc(v.Ranges, startsBelowZero)
}

// valueType is the narrowest type that holds whatever the column can store.
func (c *storedColumn) valueType(kind schema.Kind, declaredSize int) column.Type {
	fewDigits := c.storage == storageCHR && declaredSize <= 9
	signedWord := c.storage == storageLNG && c.signed
	switch {
	case kind == schema.String:
		return column.Text
	case kind == schema.Real, c.storage == storageDBL:
		return column.Float64
	case fewDigits, c.bits < 32, signedWord:
		return column.Int32
	}
	return column.Int64
}

func (c *storedColumn) canHold(kind schema.Kind) bool {
	if kind == schema.String {
		return c.storage == storageCHR
	}
	return kind == schema.Integer || kind == schema.Real
}

// bytesFor is the length of a file of this many rows at this many bits each.
func (c *storedColumn) bytesFor(rows, bits int) int64 {
	allBits := int64(rows) * int64(bits)
	if c.storage == storagePCK {
		return (allBits + 31) / 32 * 4
	}
	return (allBits + 7) / 8
}
