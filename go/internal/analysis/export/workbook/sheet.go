package workbook

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/xuri/excelize/v2"
)

// Widths of columns, in characters.
const (
	narrow = 12
	medium = 20
	wide   = 50
)

type heading struct {
	text  string
	width int
}

func widthOf(field arrow.Field) int {
	width := medium
	if arrow.IsInteger(field.Type.ID()) {
		width = narrow
	}
	const margin = 3 // bold letters are wider
	return min(max(width, utf8.RuneCountInString(field.Name)+margin), wide)
}

// sheet takes rows in order, under a header that stays in view.
type sheet struct {
	*excelize.StreamWriter
	rows int
}

func newSheet(book *excelize.File, name string, headings []heading) (*sheet, error) {
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, err
	}
	stream, err := book.NewStreamWriter(name)
	if err != nil {
		return nil, err
	}
	header := make([]any, len(headings))
	for i, h := range slices.Backward(headings) { // excelize lists each width before the last, and Excel wants order
		header[i] = excelize.Cell{StyleID: bold, Value: h.text}
		if err := stream.SetColWidth(i+1, i+1, float64(h.width)); err != nil {
			return nil, err
		}
	}
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := stream.SetPanes(frozen); err != nil {
		return nil, err
	}
	s := &sheet{StreamWriter: stream}
	return s, s.add(header...)
}

// add appends a row. A string is always stored as text, and nil as no cell.
func (s *sheet) add(values ...any) error {
	s.rows++
	return s.SetRow("A"+strconv.Itoa(s.rows), values)
}
