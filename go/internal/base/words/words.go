// Package words has what rxdb itself writes into files for others, in each language.
package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/base/fault"
)

// Language is a position in each phrase. The zero value is English.
type Language int

const (
	English Language = iota
	Spanish
	Portuguese
)

var codes = []string{English: "en", Spanish: "es", Portuguese: "pt"}

// Parse takes a language's code, with or without a region as in pt-BR. "" is English.
func Parse(code string) (Language, error) {
	base, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(code), "_", "-"), "-")
	language := slices.Index(codes, cmp.Or(base, "en"))
	if language < 0 {
		return English, fault.New(fault.Usage, "`language` is one of %s, and not %q", strings.Join(codes, ", "), code)
	}
	return Language(language), nil
}

// Code is the language's two letters.
func (l Language) Code() string { return codes[l] }

// Phrase is one text in each language.
type Phrase [3]string

// In gives the phrase, formatted with any arguments.
func (p Phrase) In(l Language, arguments ...any) string { return fmt.Sprintf(p[l], arguments...) }

// States is indexed as column.State is.
var States = [3]Phrase{
	{"Valid", "Válido", "Válido"},
	{"Missing", "Sin dato", "Sem informação"},
	{"Not applicable", "No aplica", "Não se aplica"},
}

// The labels of generated columns. Each takes the name of an entity or a variable.
var (
	AreaCode = Phrase{"Full code of the %s", "Código completo de %s", "Código completo de %s"}
	Key      = Phrase{"Key of the %s", "Clave de %s", "Chave de %s"}
	Seq      = Phrase{"Number of the %s in its area", "Número de %s en su área", "Número de %s na sua área"}
	Pos      = Phrase{
		"Number of the %s in its parent",
		"Número de %s en su entidad superior",
		"Número de %s na sua entidade superior",
	}
	StateOf = Phrase{"State of %s", "Estado de %s", "Estado de %s"}
)
