package classic

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/swar"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// TextEncoding looks up a code page by its IANA name (cp850) or its web name (cp1252).
func TextEncoding(name string) (encoding.Encoding, error) {
	name = strings.NewReplacer("latin-1", "latin1", "_", "-").Replace(strings.ToLower(name))
	found, _ := ianaindex.IANA.Encoding(name)
	if found == nil {
		found, _ = htmlindex.Get(name)
	}
	if found == nil || strings.HasPrefix(name, "utf-16") {
		return nil, fault.New(fault.Usage,
			"unknown encoding %q; the usual ones are cp1252, cp850, latin1 and utf-8", name)
	}
	return found, nil
}

// askedEncoding is the encoding that the user named, or nil.
func askedEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	return TextEncoding(name)
}

// encodingName is a name that TextEncoding takes back.
func encodingName(text encoding.Encoding) string {
	if name, err := ianaindex.MIME.Name(text); err == nil {
		return name
	}
	name, _ := htmlindex.Name(text)
	return name
}

// encodingOf tells UTF-8 from Windows-1252. No field of the format names the encoding.
func encodingOf(text []byte) encoding.Encoding {
	if swar.AnyAtLeast(text, utf8.RuneSelf) && utf8.Valid(text) {
		return unicode.UTF8
	}
	return charmap.Windows1252
}

// chooseEncoding settles how text values are read, once.
func (db *database) chooseEncoding(asked encoding.Encoding) error {
	if asked != nil {
		db.text = asked
		return nil
	}
	sample := db.sampleText()
	db.text = encodingOf(sample)
	for _, text := range [][]byte{db.rawLabels, sample} {
		if word := dosWord(text); word != "" {
			return fault.New(fault.DatabaseOpen, "the text of %s is in a DOS code page, and would be garbled (%q). "+
				"Open it with `encoding=\"cp850\"`", db.file.Path, word)
		}
	}
	return nil
}

// sampleText returns the fields of each text column: all of a short one, and evenly spaced runs of a long one.
func (db *database) sampleText() (sample []byte) {
	const (
		runs     = 16
		runBytes = 16 << 10
	)
	for _, e := range db.schema.Entities {
		for _, v := range e.Variables {
			c := db.columns[e][v.Name]
			if v.Kind != schema.String || c.file.problem != "" {
				continue
			}
			all := column.Span{Hi: db.Rows(e)}
			pieces := all.Split(max(1, runBytes/v.Width))
			step := (len(pieces) + runs - 1) / runs
			for i := 0; i < len(pieces); i += step {
				raw, err := c.file.read(nil, pieces[i].Lo*v.Width, pieces[i].Len()*v.Width, 0)
				if err == nil && swar.AnyAtLeast(raw, utf8.RuneSelf) {
					sample = appendFields(sample, raw, v.Width)
				}
			}
		}
	}
	return sample
}

func appendFields(text, raw []byte, width int) []byte {
	for field := range slices.Chunk(raw, width) {
		text = append(text, trimPadding(field)...)
		text = append(text, '\n')
	}
	return text
}

// dosLetters are é, í, ó, ú, ñ, Ñ, ü, ç, â, ê and É in code page 850. In Windows-1252 they are signs, or nothing.
// á is left out, being Windows' non-breaking space.
const dosLetters = "\x82\xa1\xa2\xa3\xa4\xa5\x81\x87\x83\x88\x90"

// firstWindowsAccent is À in Windows-1252. Its accented letters run from there to the end.
const firstWindowsAccent = 0xC0

// dosWord returns a word of the text as Windows-1252 shows it, if the text is plainly in a DOS code page:
// more of its words have one of those signs after a letter than have an accented letter of Windows'.
func dosWord(text []byte) string {
	if utf8.Valid(text) {
		return ""
	}
	var example []byte
	var dos, windows int
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' }) {
		switch {
		case hasDOSLetter(word):
			dos++
			example = word
		case slices.Max(word) >= firstWindowsAccent:
			windows++
		}
	}
	if dos <= windows {
		return ""
	}
	shown, _ := charmap.Windows1252.NewDecoder().Bytes(example)
	return string(shown)
}

func hasDOSLetter(word []byte) bool {
	for i := 1; i < len(word); i++ {
		if isASCIILetter(word[i-1]) && strings.IndexByte(dosLetters, word[i]) >= 0 {
			return true
		}
	}
	return false
}

func isASCIILetter(b byte) bool { return ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z') }
