package freq

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"rxdb/go/internal/base/fault"
)

// Decoding makes text of the engine's bytes. CodePage is the one that the user named, or nil.
type Decoding struct {
	CodePage *encoding.Decoder
}

// Label decodes a label that is not UTF-8, by default as the native engine does.
// An engine may convert its labels and not its values.
func (d Decoding) Label(raw []byte) string {
	raw = bytes.TrimRight(raw, " ")
	if utf8.Valid(raw) {
		return string(raw)
	}
	codePage := d.CodePage
	if codePage == nil {
		codePage = charmap.Windows1252.NewDecoder()
	}
	text, _ := codePage.Bytes(raw) // a decoder replaces what it does not know
	return string(text)
}

func (d Decoding) value(raw []byte) (text []byte, err error) {
	text = bytes.TrimRight(raw, " ")
	if d.CodePage != nil {
		text, err = d.CodePage.Bytes(text)
	}
	if err != nil || !utf8.Valid(text) {
		return nil, fault.New(fault.Validation,
			"the engine returned text that is not UTF-8; name the database's code page with `encoding`")
	}
	return text, nil
}
