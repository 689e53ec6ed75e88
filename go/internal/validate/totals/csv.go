package totals

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"rxdb/go/internal/base/fault"
)

const delimiters = ";\t,|"

func decodeText(data []byte) (string, error) {
	reader, err := charset.NewReader(bytes.NewReader(data), "text/csv")
	if err != nil {
		return "", fault.New(fault.Usage, "%w", err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return "", fault.New(fault.Usage, "%w", err)
	}
	return strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// splitText reads at most height rows, or all of them if that is negative.
func splitText(text string, delimiter rune, height int) (*sheet, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = delimiter != '\t'
	s := &sheet{delimiter: string(delimiter)}
	for len(s.rows) != height {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			return s, fault.New(fault.Usage, "%w", err)
		}
		number, _ := reader.FieldPos(0)
		// Lazy quoting lets an open quote swallow the rows after it.
		written := strings.TrimSpace(text[start:reader.InputOffset()])
		if strings.Contains(written, "\n") && strings.Count(written, `"`)%2 == 1 {
			return s, fault.New(fault.Usage, "row %d opens a quote that is not closed", number)
		}
		s.add(number, cells)
	}
	return s, nil
}
