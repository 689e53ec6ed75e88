package totals

import (
	"bytes"
	"context"
	"math"
	"regexp"
	"strconv"

	"github.com/xuri/excelize/v2"

	"rxdb/go/internal/base/fault"
)

const (
	maxUnzippedBytes = 256 << 20
	maxCells         = 16 << 20
)

var (
	storedFraction = regexp.MustCompile(`^\d+(\.\d+|(\.\d+)?[eE][-+]?\d+)$`)
	// These mean one thing as a stored number and another as typed text.
	typeDependent = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$|[eE]`)
)

// workbook is an .xlsx file. It gives stored values, not their display, and a formula's last saved result.
type workbook struct{ file *excelize.File }

func openWorkbook(data []byte) (*workbook, error) {
	// With equal limits, excelize never unpacks to a temporary file.
	options := excelize.Options{
		RawCellValue: true, UnzipSizeLimit: maxUnzippedBytes, UnzipXMLSizeLimit: maxUnzippedBytes,
	}
	file, err := excelize.OpenReader(bytes.NewReader(data), options)
	if err != nil {
		return nil, fault.New(fault.Usage, "it cannot be read as an .xlsx workbook: %w", err)
	}
	if len(file.GetSheetList()) == 0 {
		return nil, fault.New(fault.Usage, "it is an archive or a workbook of another format; %s", saveAdvice)
	}
	return &workbook{file}, nil
}

// choose returns the sheet of this name or, without a name, the visible ones.
func (w *workbook) choose(wanted string) ([]string, error) {
	all := w.file.GetSheetList()
	var chosen []string
	for _, name := range all {
		if name == wanted {
			return []string{name}, nil
		}
		visible, err := w.file.GetSheetVisible(name)
		if wanted == "" && (visible || err != nil) || wanted != "" && phrase(name) == phrase(wanted) {
			chosen = append(chosen, name)
		}
	}
	if len(chosen) == 0 {
		return nil, fault.New(fault.Usage, "it has no sheet %q; its sheets are %s", wanted, quoted(all))
	}
	return chosen, nil
}

func (w *workbook) read(ctx context.Context, name string) (*sheet, error) {
	unreadable := func(err error) error { return fault.Wrap(fault.Usage, err, "the sheet %q cannot be read", name) }
	rows, err := w.file.Rows(name)
	if err != nil {
		return nil, unreadable(err)
	}
	defer rows.Close()
	s := &sheet{name: name}
	size := 0
	for number := 1; rows.Next() && ctx.Err() == nil; number++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, unreadable(err)
		}
		size += len(cells)
		if size > maxCells {
			return nil, fault.New(fault.Usage, "the sheet %q spans more than %d cells", name, maxCells)
		}
		for i, value := range cells {
			cells[i] = w.spell(name, i+1, number, value)
		}
		s.add(number, cells)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s, unreadable(rows.Error())
}

// spell writes a stored number so that it cannot be taken for another: 1.234 is not 1234, and 1.2E+3 is exact.
func (w *workbook) spell(sheet string, column, row int, value string) string {
	if !storedFraction.MatchString(value) || typeDependent.MatchString(value) && w.isText(sheet, column, row) {
		return value
	}
	number, _ := strconv.ParseFloat(value, 64)
	const formulaError = 1e-7
	switch {
	case math.Abs(number-math.Round(number)) < formulaError:
		return strconv.FormatFloat(number, 'f', 0, 64)
	case groupedNumber.MatchString(value):
		return value + "0"
	}
	return value
}

func (w *workbook) isText(sheet string, column, row int) bool {
	cell, _ := excelize.CoordinatesToCellName(column, row)
	kind, err := w.file.GetCellType(sheet, cell)
	return err == nil && kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber
}
