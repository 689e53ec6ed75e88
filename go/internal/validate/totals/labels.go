package totals

import (
	"regexp"
	"slices"
	"strings"
)

// labelKind is what the words in a cell say of their row.
type labelKind int

const (
	nameLabel    labelKind = iota // of a place, or anything that is not understood
	totalLabel                    // "Total", "Ambos sexos", "Total del país"
	captionLabel                  // "Sexo", over the rows that follow
	// The rest mark a part of an area.
	sexLabel
	zoneLabel
	ageLabel
	otherPartLabel // "Sin dato", or a label that most areas repeat
)

var (
	sexWords = strings.Fields(`hombre hombres varon varones mujer mujeres masculino femenino masculina femenina
		male males female females men women homem homens mulher mulheres feminino`)
	zoneWords   = strings.Fields("urbano urbana urbanos urbanas urban rural rurales rurais")
	totalWords  = strings.Fields("total totales totais subtotal ambos ambas todos todas both all")
	nationWords = strings.Fields("pais nacional nacion republica country national nation")
	// Words that name a way to split, and no part.
	captionWords = strings.Fields(`sexo sexos sex sexes edad edades age ages idade
		area areas zona zonas grupo grupos group`)
	fillerWords = strings.Fields("de del el la las los do por y by the general poblacion population personas")

	ageGroup = regexp.MustCompile(`^(de |menos de |menor(es)? de |mas de |under )?\d+( (a |to )?\d+)?` +
		`( anos?| years?)?( (y|o|e|ou|and|or) (mas|mais|over|more))?( anos)?$`)
	agesInHeading = regexp.MustCompile(`\b\d\d? ?(-|–|a|to) ?\d\d?\b|\b\d\d ?(\+|anos|years|y mas)`)
	unstated      = regexp.MustCompile(`^(sexo |edad )?(ignorad[oa]|sin datos?|sin especificar|` +
		`no (especific|declar)ad[oa]|unknown|not stated)$`)
	figure = regexp.MustCompile(`^[-+]?[\d.,'’\p{Zs}]*([eE][-+]?\d+)?%?$`)
)

// label is the text of a cell that holds neither a code nor a figure.
type label struct {
	column int
	text   string // as a phrase
	kind   labelKind
}

func (l label) isPart() bool { return l.kind >= sexLabel }
func (l label) isName() bool { return l.kind == nameLabel }

func isSplitWord(word string) bool {
	return slices.Contains(sexWords, word) || slices.Contains(zoneWords, word)
}

func kindOfLabel(text string) labelKind {
	whole := phrase(withoutFootnote(text))
	switch {
	case ageGroup.MatchString(whole):
		return ageLabel
	case unstated.MatchString(whole):
		return otherPartLabel
	}
	var sex, zone, total, caption bool
	for word := range strings.FieldsSeq(whole) {
		switch {
		case slices.Contains(sexWords, word):
			sex = true
		case slices.Contains(zoneWords, word):
			zone = true
		case slices.Contains(totalWords, word) || slices.Contains(nationWords, word):
			total = true
		case slices.Contains(captionWords, word):
			caption = true
		case !slices.Contains(fillerWords, word):
			return nameLabel
		}
	}
	switch {
	case sex:
		return sexLabel
	case zone:
		return zoneLabel
	case total:
		return totalLabel
	case caption:
		return captionLabel
	}
	return nameLabel
}

// splitsBy returns the kind of every label in a column headed "Sexo" or "Edad", be it a letter or a number.
func (h heading) splitsBy() labelKind {
	switch phrase(h.text) {
	case "sexo", "sex":
		return sexLabel
	case "edad", "age", "idade", "grupo de edad", "grupos de edad", "age group":
		return ageLabel
	}
	return nameLabel
}

// learnParts finds the parts that no list of words has: labels that tell the rows of most areas apart.
func learnParts(lines []*line) {
	areasWith := map[label]int{}
	areas := 0
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && (lines[end].code == "" || lines[end].code == lines[start].code) {
			end++
		}
		if lines[start].code != "" && end > start+1 {
			areas++
			for _, l := range varyingLabels(lines[start:end]) {
				areasWith[l]++
			}
		}
		start = end
	}
	for _, line := range lines {
		for i, l := range line.labels {
			if l.isName() && areasWith[l] >= 2 && 2*areasWith[l] > areas {
				line.labels[i].kind = otherPartLabel
			}
		}
	}
}

// varyingLabels lists the labels of the columns that have more than one among the rows with counts.
func varyingLabels(lines []*line) (varying []label) {
	inColumn := map[int]int{}
	seen := map[label]bool{}
	for _, line := range lines {
		for _, l := range line.labels {
			if line.counts.isReadable() && !seen[l] {
				seen[l] = true
				inColumn[l.column]++
			}
		}
	}
	for l := range seen {
		if inColumn[l.column] > 1 {
			varying = append(varying, l)
		}
	}
	return varying
}
