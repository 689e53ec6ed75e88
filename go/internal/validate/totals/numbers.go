package totals

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// A count is whole, so 1.234 and 1,234 can only have a thousands separator.
	groupedNumber = regexp.MustCompile(`^([1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?$|^([1-9]\d{0,2}(?:,\d{3})+)(?:\.0+)?$|` +
		`^([1-9]\d{0,2}(?:[\p{Zs}'’]\d{3})+)(?:[.,]0+)?$`)
	plainNumber  = regexp.MustCompile(`^\+?(\d+)(?:[.,]0+)?$`)
	exponentForm = regexp.MustCompile(`^([1-9])[.,]?(\d*)[eE]\+?(\d\d?)$`)
	notDigit     = regexp.MustCompile(`\D`)
	// forcedText is how people keep Excel from dropping leading zeros.
	forcedText = regexp.MustCompile(`^(?:="?|')(.*?)"?$`)
	// footnoteMark follows a value: (1), [a], *, ², a/.
	footnoteMark = regexp.MustCompile(`(\S)\s*(?:[(\[](?:\d\d?|[a-z]|[*⁰¹²³⁴-⁹]+)[)\]]|[*†⁽⁾⁰¹²³⁴-⁹]+|\s\d/|[a-z]/)$`)
)

// noCount stands for a cell that holds no whole number.
const noCount = -1

func withoutFootnote(text string) string { return footnoteMark.ReplaceAllString(text, "$1") }

// digits returns the digits of a whole number as a spreadsheet shows it.
func digits(text string) (string, bool) {
	if strings.Trim(text, "0123456789") == "" {
		return text, text != ""
	}
	text = forcedText.ReplaceAllString(withoutFootnote(text), "$1")
	for _, form := range []*regexp.Regexp{groupedNumber, plainNumber} {
		if match := form.FindStringSubmatch(text); match != nil {
			return notDigit.ReplaceAllString(strings.Join(match[1:], ""), ""), true
		}
	}
	// 1.2E+03 may have been rounded, so an exponent will do only where every digit is shown.
	if match := exponentForm.FindStringSubmatch(text); match != nil {
		if places, _ := strconv.Atoi(match[3]); places <= len(match[2]) && strings.Trim(match[2][places:], "0") == "" {
			return match[1] + match[2][:places], true
		}
	}
	return text, false
}

func parseCount(text string) int64 {
	// Statistical tables write a dash for none.
	if text == "-" || text == "–" || text == "—" {
		return 0
	}
	number, ok := digits(text)
	count, err := strconv.ParseInt(number, 10, 48) // so that sums cannot overflow
	if !ok || err != nil {
		return noCount
	}
	return count
}

func isZeros(code string) bool { return code != "" && strings.Trim(code, "0") == "" }

// restoreCode gives a numeric code the leading zeros that its width calls for.
func restoreCode(text string, width int) string {
	code, numeric := digits(text)
	if !numeric {
		return code
	}
	code = strings.TrimLeft(code, "0")
	return strings.Repeat("0", max(0, width-len(code))) + code
}
