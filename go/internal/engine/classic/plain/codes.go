package plain

import (
	"context"
	"os"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// fullCodes returns the full code of each row of an area entity. The root's is empty.
func (t *Tree) fullCodes(ctx context.Context, area *schema.Entity) ([]string, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	codes := []string{""}
	for _, level := range area.Path()[1:] {
		if t.codes[level] == nil {
			if err := t.joinCodes(ctx, level, codes); err != nil {
				return nil, err
			}
		}
		codes = t.codes[level]
	}
	return codes, nil
}

func (t *Tree) joinCodes(ctx context.Context, level *schema.Entity, parentCodes []string) error {
	firsts, err := t.findFirstRows(ctx, level.Parent, level)
	if err != nil {
		return err
	}
	rows := firsts[len(firsts)-1]
	codes, err := t.CodeColumns[level].localCodes(ctx, level.VariableNamed(level.CodeVariable), rows)
	if err != nil {
		return err
	}
	for parent, prefix := range parentCodes {
		for row := firsts[parent]; row < firsts[parent+1]; row++ {
			codes[row] = prefix + codes[row]
		}
	}
	if t.codes == nil {
		t.codes = map[*schema.Entity][]string{}
	}
	t.codes[level] = codes
	return nil
}

// localCodes reads each area's own code: text with its padding, or a number zero-filled to the longest.
func (c Column) localCodes(ctx context.Context, v *schema.Variable, rows int) ([]string, error) {
	if c.Storage == "CHR" {
		return c.textCodes(rows)
	}
	kept := *v
	kept.KeptCodes = true
	codes := make([]string, 0, rows)
	longest := 0
	rowByRow := newTally(c, &kept, 0, func(found engine.Tally) {
		for i := range found.Values.Len() {
			code := found.Values.Format(i)
			codes = append(codes, code)
			longest = max(longest, len(code))
		}
	})
	err := c.count(ctx, []column.Span{{Hi: rows}}, rowByRow)
	for i, code := range codes {
		codes[i] = strings.Repeat("0", longest-len(code)) + code
	}
	return codes, err
}

func (c Column) textCodes(rows int) ([]string, error) {
	data, err := os.ReadFile(c.Path)
	width := c.Bits / 8
	if err != nil || len(data) < rows*width {
		return nil, fault.New(fault.DatabaseOpen, "cannot read the area codes in %s; it may have changed", c.Path)
	}
	codes := make([]string, rows)
	decoder := c.Text.NewDecoder()
	for row := range codes {
		code := strings.ReplaceAll(string(data[row*width:(row+1)*width]), "\x00", " ")
		if strings.ContainsFunc(code, func(r rune) bool { return r > 127 }) {
			code, _ = decoder.String(code) // what cannot be decoded then differs from the fast reader's code
		}
		codes[row] = code
	}
	return codes, nil
}
