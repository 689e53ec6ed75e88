package classic

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rxdb/go/internal/model/schema"
)

// dicxReader reads the XML dictionary as a stream, so that limits apply before memory is spent.
type dicxReader struct {
	*dictionary
	*xml.Decoder
	depth int
}

// fields maps the names of child elements to where their text goes.
type fields map[string]*string

func parseDicx(d *dictionary, data []byte) (name string, root *schema.Entity, err error) {
	input := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(encoding.Nop.NewDecoder()))
	r := &dicxReader{dictionary: d, Decoder: xml.NewDecoder(input)}
	r.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if !bytes.HasPrefix(data, []byte("<")) {
			return input, nil // a byte-order mark outranks the declaration
		}
		declared, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return declared.NewDecoder().Reader(input), nil
	}
	err = r.children(nil, func(element string) error {
		if element != "redDictionary_XML" {
			return fmt.Errorf("its top element is <%.40s>", element)
		}
		return r.children(nil, func(element string) (err error) {
			switch element {
			case "general":
				return r.children(fields{"name": &name}, nil)
			case "root":
				root, err = r.entity()
				return err
			}
			return r.children(nil, nil)
		})
	})
	if err == nil && root == nil {
		err = errors.New("it has no root entity")
	}
	return strings.TrimSpace(name), root, err
}

func (r *dicxReader) entity() (*schema.Entity, error) {
	e := &schema.Entity{}
	if err := r.addEntity(e, ""); err != nil {
		return nil, err
	}
	var selectable string
	texts := fields{
		"name":       &e.Name,
		"alias":      &e.Alias,
		"label":      &e.Label,
		"selectable": &selectable,
		"filename":   &r.pointers[e].declared,
		"refCode":    &e.CodeVariable,
		"refLabel":   &e.LabelVariable,
		"weightVar":  &e.WeightVariable,
	}
	err := r.children(texts, func(element string) error {
		switch element {
		case "variable":
			return r.variable(e)
		case "entity":
			child, err := r.entity()
			e.Children = append(e.Children, child)
			return err
		}
		return r.children(nil, nil)
	})
	e.Selectable = strings.EqualFold(selectable, "true") || selectable == "1"
	return e, err
}

func (r *dicxReader) variable(e *schema.Entity) error {
	var v declaration
	texts := fields{
		"name":          &v.name,
		"alias":         &v.alias,
		"label":         &v.label,
		"group":         &v.group,
		"documentation": &v.documentation,
		"varType":       &v.kind,
		"decimals":      &v.decimals,
		"missing":       &v.missing,
		"notappl":       &v.notApplicable,
		"filename":      &v.path,
	}
	err := r.children(texts, func(element string) error {
		switch element {
		case "varDicChoice":
			return r.children(fields{"datasetType": &v.storage, "datasetSize": &v.size}, nil)
		case "range":
			v.ranges = append(v.ranges, [2]string{})
			bounds := &v.ranges[len(v.ranges)-1]
			return r.children(fields{"rangeMin": &bounds[0], "rangeMax": &bounds[1]}, nil)
		case "valueLabels":
			var category schema.Category
			item := fields{"value": &category.Code, "label": &category.Label}
			return r.children(nil, func(string) error {
				category = schema.Category{}
				err := r.children(item, nil)
				v.labels = append(v.labels, category)
				return err
			})
		}
		return r.children(nil, nil)
	})
	if err != nil {
		return err
	}
	return r.addVariable(e, v)
}

// children reads the rest of the current element. Children named in texts are
// stored; the others go to visit, which must read them, or are skipped.
func (r *dicxReader) children(texts fields, visit func(element string) error) error {
	_, err := r.content(texts, visit)
	return err
}

func (r *dicxReader) content(texts fields, visit func(element string) error) (string, error) {
	r.depth++
	if r.depth > schema.MaxDepth+8 {
		return "", schema.TooLarge()
	}
	defer func() { r.depth-- }()
	var text []byte
	for {
		token, err := r.Token()
		if err == io.EOF {
			return "", nil // the decoder reports unclosed elements itself
		}
		switch token := token.(type) {
		case xml.CharData:
			if texts == nil && visit == nil {
				text = append(text, token...)
			}
		case xml.EndElement:
			return string(bytes.TrimSpace(text)), nil
		case xml.StartElement:
			field, wanted := texts[token.Name.Local]
			switch {
			case wanted:
				*field, err = r.content(nil, nil)
			case visit != nil:
				err = visit(token.Name.Local)
			default:
				err = r.children(nil, nil)
			}
		}
		if err != nil {
			return "", err
		}
	}
}
