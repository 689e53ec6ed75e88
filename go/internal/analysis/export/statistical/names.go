package statistical

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"rxdb/go/internal/base/fold"
)

var illegalInName = regexp.MustCompile(`[^A-Za-z0-9_]`)

// legalNames renames only what the format forbids. A name that is legal keeps its place in any clash.
func (f *format) legalNames(names []string) []string {
	legal := make([]string, len(names))
	taken := map[string]bool{}
	claim := func(i int, name string) {
		key := strings.ToLower(name)
		if !taken[key] {
			legal[i] = name
			taken[key] = true
		}
	}
	for i, name := range names {
		if f.legalName(name, "") == name {
			claim(i, name)
		}
	}
	for i, name := range names {
		suffix := ""
		for n := 2; legal[i] == ""; n++ {
			claim(i, f.legalName(name, suffix))
			suffix = fmt.Sprintf("_%d", n)
		}
	}
	return legal
}

func (f *format) legalName(name, suffix string) string {
	name = illegalInName.ReplaceAllString(fold.Unaccented(name), "_")
	startsWithLetter := name != "" && unicode.IsLetter(rune(name[0]))
	if !startsWithLetter || f.reserved.MatchString(name) {
		name = "v" + name
	}
	return name[:min(len(name), f.nameBytes-len(suffix))] + suffix
}
