package totals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// noTable is the error of a sheet that holds something else, as opposed to a table with a fault.
type noTable struct{ error }

func (e noTable) Unwrap() error { return e.error }

func notATable(format string, args ...any) error {
	return noTable{fault.New(fault.Usage, format, args...)}
}

func quoted(texts []string) string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = fmt.Sprintf("%.80q", text)
	}
	return strings.Join(list, ", ")
}

// findTable returns the file's one table of totals.
func findTable(ctx context.Context, c *census, request Request) (*publishedTable, error) {
	v, err := newVocabulary(c.dataset.Schema, request.Columns)
	if err != nil {
		return nil, err
	}
	data, err := readFile(request.Path)
	if err != nil {
		return nil, err
	}
	workbook, err := isWorkbook(request.Path, data)
	switch {
	case err != nil:
		return nil, err
	case workbook:
		return findInWorkbook(ctx, c, v, data, request.Sheet)
	case request.Sheet != "":
		return nil, fault.New(fault.Usage, "it is not a workbook, so `control_sheet` does not apply")
	}
	return findInText(ctx, c, v, data)
}

// findInText takes the first delimiter that gives a header.
func findInText(ctx context.Context, c *census, v *vocabulary, data []byte) (*publishedTable, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, err
	}
	var tried []row
	var unreadable error
	for _, delimiter := range delimiters {
		top, err := splitText(text, delimiter, headerDepth)
		if v.findHeader(top.rows) == nil {
			tried = append(tried, top.rows...)
			unreadable = err
			continue
		}
		s, err := splitText(text, delimiter, -1)
		if err != nil {
			return nil, err
		}
		return newTable(ctx, c, v, s)
	}
	if unreadable != nil {
		return nil, unreadable
	}
	return nil, v.explainNoHeader(tried)
}

// findInWorkbook never chooses between tables, not even where only one of them is free of faults.
func findInWorkbook(
	ctx context.Context, c *census, v *vocabulary, data []byte, wanted string,
) (*publishedTable, error) {
	w, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	defer w.file.Close()
	names, err := w.choose(wanted)
	if err != nil {
		return nil, err
	}
	var table *publishedTable
	var tableError error
	var withTables, reasons []string
	for _, name := range names {
		s, err := w.read(ctx, name)
		if err != nil {
			return nil, err
		}
		t, err := newTable(ctx, c, v, s)
		switch {
		case errors.As(err, &noTable{}):
			reasons = append(reasons, inSheet(name, err).Error())
		case err == nil || fault.KindOf(err) == fault.Usage:
			table, tableError = t, inSheet(name, err)
			withTables = append(withTables, name)
		default:
			return nil, err
		}
	}
	switch {
	case len(withTables) > 1:
		return nil, fault.New(fault.Usage, "the sheets %s each have totals; choose one with `control_sheet=%q`",
			quoted(withTables), withTables[0])
	case len(withTables) == 0 && len(reasons) == 1:
		return nil, fault.New(fault.Usage, "%s", reasons[0])
	case len(withTables) == 0:
		return nil, fault.List(fault.Usage, "no sheet has a table of totals", reasons, "")
	case tableError != nil:
		return nil, tableError
	}
	table.otherSheets = slices.DeleteFunc(w.file.GetSheetList(), func(name string) bool { return name == table.name })
	return table, nil
}

func inSheet(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fault.New(fault.KindOf(err), "in the sheet %q, %w", name, err)
}
