package classic

import (
	"bytes"
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

const maxDictionaryBytes = 64 << 20

// lineBreaks undoes Redatam's way of keeping several lines of documentation in one.
var lineBreaks = strings.NewReplacer(`#\#r#\#n`, "\n", `#\#n`, "\n")

// dictionary is what a .dic or .dicx declares: the schema, and where and how it is stored.
type dictionary struct {
	schema   *schema.Schema
	pointers map[*schema.Entity]*dataFile
	columns  map[*schema.Entity]map[string]*storedColumn
	// rawLabels is the texts of a .dic that are not ASCII, undecoded.
	rawLabels []byte
	entities  int
	declared  int
}

// declaration is one variable in the dictionary's own words, the same for both formats.
type declaration struct {
	name, alias, label, group, documentation string
	kind, storage, size, path                string
	decimals, missing, notApplicable         string
	ranges                                   [][2]string
	labels                                   []schema.Category
}

// readDictionary decodes a .dic's labels in the code page that the user asked for, or else in their own encoding.
// That can differ from the data's.
func readDictionary(path string, asked encoding.Encoding) (*dictionary, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Wrap(fault.DatabaseOpen, err, "cannot read the dictionary")
	}
	var d *dictionary
	if asked != nil && asked != unicode.UTF8 {
		d, err = parseDictionary(data, asked)
	} else {
		d, err = parseDictionary(data, charmap.Windows1252)
		if err == nil && encodingOf(d.rawLabels) == unicode.UTF8 {
			d, err = parseDictionary(data, unicode.UTF8)
		}
	}
	return d, fault.Wrap(fault.DatabaseOpen, err,
		"%s is damaged, protected, or not a supported Redatam dictionary", path)
}

func parseDictionary(data []byte, text encoding.Encoding) (*dictionary, error) {
	d := &dictionary{pointers: map[*schema.Entity]*dataFile{}, columns: map[*schema.Entity]map[string]*storedColumn{}}
	var name string
	var root *schema.Entity
	var err error
	if bytes.HasPrefix(data, dicMagic) {
		name, root, err = parseDic(d, data, text)
	} else {
		name, root, err = parseDicx(d, data)
	}
	if err != nil {
		return nil, err
	}
	d.schema, err = schema.New(name, root)
	return d, err
}

func (d *dictionary) addEntity(e *schema.Entity, pointerPath string) error {
	d.pointers[e] = &dataFile{declared: pointerPath}
	d.columns[e] = map[string]*storedColumn{}
	d.entities++
	if d.entities > schema.MaxEntities {
		return schema.TooLarge()
	}
	return nil
}

func (d *dictionary) addVariable(e *schema.Entity, in declaration) error {
	d.declared++
	if d.declared > schema.MaxVariables {
		return schema.TooLarge()
	}
	kind := schema.Kind(strings.ToUpper(strings.TrimSpace(in.kind)))
	v := &schema.Variable{
		Name:          strings.TrimSpace(in.name),
		Alias:         strings.TrimSpace(in.alias),
		Label:         strings.TrimSpace(in.label),
		Group:         strings.TrimSpace(in.group),
		Documentation: strings.TrimSpace(lineBreaks.Replace(in.documentation)),
		Kind:          cmp.Or(kind, schema.Integer),
		Ranges:        []schema.Range{},
	}
	stored := &storedColumn{file: dataFile{declared: in.path}}
	if v.Kind != schema.String { // ranges and special codes of text are leftovers
		stored.file.problem = declareNumbers(v, in)
	}
	v.Categories = categories(v.Kind, in.labels)
	stored.declare(v, in.storage, in.size)
	e.Variables = append(e.Variables, v)
	d.columns[e][v.Name] = stored
	return nil
}

// declareNumbers sets what decides a number's meaning, and says what is wrong with it.
func declareNumbers(v *schema.Variable, in declaration) (problem string) {
	for _, bounds := range in.ranges {
		lo, hi := parseNumber(bounds[0]), parseNumber(bounds[1])
		if lo != nil && hi != nil {
			v.Ranges = append(v.Ranges, schema.Range{Min: *lo, Max: *hi})
		}
	}
	for _, text := range []string{in.missing, in.notApplicable, in.decimals} {
		if strings.TrimSpace(text) != "" && parseNumber(text) == nil {
			problem = "its declaration has " + strconv.Quote(text) + " where a number belongs"
		}
	}
	if decimals := parseNumber(in.decimals); decimals != nil && v.Kind == schema.Real {
		v.Decimals = int(max(0, min(*decimals, 300)))
	}
	v.Missing = parseNumber(in.missing)
	v.NotApplicable = parseNumber(in.notApplicable)
	isZero := func(code *float64) bool { return code != nil && *code == 0 }
	if isZero(v.Missing) && isZero(v.NotApplicable) { // Redatam's way of declaring none
		v.Missing = nil
		v.NotApplicable = nil
	}
	return problem
}

func parseNumber(text string) *float64 {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// categories drops the empty labels and stray prose that real lists hold. A code with several labels keeps them all.
func categories(kind schema.Kind, labels []schema.Category) []schema.Category {
	kept := []schema.Category{}
	places := map[string]int{}
	for _, c := range labels {
		c.Code = strings.TrimSpace(c.Code)
		c.Label = strings.TrimSpace(c.Label)
		if kind != schema.String {
			number := parseNumber(c.Code)
			if number == nil {
				continue
			}
			c.Code = schema.FormatCode(*number)
		}
		place, repeated := places[c.Code]
		switch {
		case c.Label == "":
		case !repeated:
			places[c.Code] = len(kept)
			kept = append(kept, c)
		case !includesLabel(kept[place].Label, c.Label):
			kept[place].Label += labelSeparator + c.Label
		}
	}
	if kind != schema.String {
		slices.SortFunc(kept, func(a, b schema.Category) int { return schema.CompareCodes(a.Code, b.Code) })
	}
	return kept
}

const labelSeparator = " / "

func includesLabel(joined, label string) bool {
	return strings.Contains(labelSeparator+joined+labelSeparator, labelSeparator+label+labelSeparator)
}
