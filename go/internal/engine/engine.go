// Package engine defines what rxdb asks of a source of records. Planning, keys,
// writing, validation and streaming are written once, above this interface.
//
// Every method may be called from several goroutines.
package engine

import (
	"context"
	"io"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Options say how to open a database.
type Options struct {
	// Path is the dictionary file.
	Path string `json:"path"`
	// Top is the folder that the user named, where the dictionary lies below it.
	// Data files may lie anywhere within.
	Top string `json:"-"`
	// Archive identifies a database that was unpacked to be read: the path that the user knows it by, and the ZIP file.
	Archive []File `json:"-"`
	// Data is a folder of data files that the user named beside the dictionary.
	Data string `json:"data"`
	// Encoding names the code page of a classic database's text.
	// The default is UTF-8 or Windows-1252, whichever it is.
	Encoding string `json:"encoding"`
	// RedEngine is the engine library, or a folder that holds it.
	RedEngine string `json:"redengine"`
	// Parents maps entities to their parents, where RedEngine's probes cannot tell.
	Parents map[string]string `json:"parents"`
	// AreaCodes maps entities to their code variables, where RedEngine does not name them.
	AreaCodes map[string]string `json:"area_codes"`
	// Timeout limits one RedEngine program, in seconds.
	Timeout float64 `json:"timeout"`
	// Findings are those of another process's Database, and save finding them again.
	Findings []byte `json:"findings"`
	// Rediscover ignores what was found out before.
	Rediscover bool `json:"-"`
	// Log, if not nil, is told of each RedEngine program.
	Log io.Writer `json:"-"`
}

// Database is an open source. Its Tree answers for the root and the areas.
type Database interface {
	Tree
	Schema() *schema.Schema
	Runtime() Runtime
	Traits() Traits
	Warnings() []string
	// Fallbacks lists the ways of asking that the engine has failed so far.
	Fallbacks() []Fallback
	// Findings is what it took work to learn of the database, for Options.Findings, or nil.
	Findings() []byte
	// FilesArrived reports whether a file that was absent when the database was opened is now there.
	FilesArrived() bool
	// Files lists the source files that tables depend on, the dictionary first.
	// With nil it lists every file that is present.
	Files(tables []Projection) []File
	// Unavailable lists what cannot be read of tables, before any work.
	Unavailable(ctx context.Context, tables []Projection) ([]Problem, error)
	// Undecodable reads tables whole, and lists the variables that hold a value
	// which their declaration cannot explain.
	Undecodable(ctx context.Context, tables []Projection) ([]Problem, error)
	// Counts returns the number of rows of e, which is at or below areas.Level, in each of the areas.
	// It finds them in another way than Fetch does.
	Counts(ctx context.Context, areas Areas, e *schema.Entity) ([]int64, error)
	// Partition chooses the level at which to select the records of one scope, which is wanted.Areas.Level.
	// asked is the user's choice or nil, and is scope or an area above it.
	// The answer is scope or an area above it. wanted has all the tables, and the wanted rows of the scope.
	Partition(ctx context.Context, wanted Request, asked *schema.Entity) (*schema.Entity, error)
	// Workers is how many parts to fetch at once, if the user does not say.
	Workers() int
	// Explain says what Fetch would do, without doing it.
	Explain(ctx context.Context, request Request) (Explanation, error)
	Fetch(ctx context.Context, request Request) (Records, error)
	Close() error
}

// Traits are the ways in which engines differ, where a caller must know.
type Traits struct {
	// RandomAccess says that a fetch costs nothing, and can be of any range of areas.
	// The Database's own Tree then answers for records too.
	RandomAccess bool
	// LabelsComeWithData says that the schema lacks them, and Records.Coding has them.
	LabelsComeWithData bool
	// Batched says that Request.BatchWidth has an effect.
	Batched bool
}

// Tree says how rows nest. Rows are numbered from 0 in source order.
type Tree interface {
	// Rows is the number of rows of e.
	Rows(e *schema.Entity) int
	// Offsets returns the first row of e under each row of its parent from
	// parents.Lo to parents.Hi inclusive: parents.Len()+1 numbers that never fall.
	// It may use buffer's memory. The caller does not change the result.
	Offsets(e *schema.Entity, parents column.Span, buffer []uint32) ([]uint32, error)
	// LocalCodes appends each area's own code to into. A full code joins those of an area's path.
	LocalCodes(area *schema.Entity, rows column.Span, into *column.Values) error
}

// Records is the answer to a Request. Its Tree has the database's areas, under
// the same row numbers. Areas outside the request may appear to hold no records.
type Records interface {
	Tree
	// Read fills into with a requested variable's values and states. rows lie within the request.
	// v may be a copy of the schema's variable (see Variable.KeepingCodes).
	Read(v *schema.Variable, rows column.Span, into *column.Vector) error
	// Count reports a variable's frequencies over the whole request, found in another way
	// than Read's. It may call add many times, and repeat values.
	Count(ctx context.Context, v *schema.Variable, add func(Tally)) error
	// CountChildren reports how many requested rows of e each parent has, found in another way
	// than Offsets'. An engine that has only one way returns errors.ErrUnsupported.
	CountChildren(ctx context.Context, e *schema.Entity, add func(Families)) error
	// Coding is what these records revealed about v that the schema does not have.
	Coding(v *schema.Variable) schema.Coding
	Close() error
}

// Tally is how many rows have each of some values.
type Tally struct {
	Values *column.Values
	Counts []int64
	// Places adds up the numbers of each value's rows, from 0 within the request.
	// It is nil if the engine cannot tell.
	Places []uint64
}

// Families is the number of children of consecutive parents.
type Families struct {
	// Scope is the full code of the parents' identity scope.
	Scope string
	// FirstSeq is the first parent's number in that scope, or 0 if the one parent is the scope itself.
	FirstSeq int
	Children []uint32
}

// Request asks for the rows of some tables within some areas.
//
// A table's entity is areas.Level or lies below it. When reading, it can also lie
// above: then the rows are the areas' ancestors. A record entity comes with its
// record ancestors, parents first.
type Request struct {
	Areas  Areas
	Tables []Projection
	// BatchWidth is the number of variables in one FREQ; 0 is the engine's default.
	BatchWidth int
	// Workers is how many engine processes the whole run may use; 0 is Database.Workers.
	Workers int
	// Apart says that Workers are for this request alone, beside those of other requests.
	Apart bool
	// CountOnly says that only Count and Coding will be called.
	CountOnly bool
}

// Projection is an entity with the variables wanted from it.
type Projection struct {
	Entity    *schema.Entity
	Variables []*schema.Variable
}

// Everything lists every entity with all its variables.
func Everything(s *schema.Schema) []Projection {
	tables := make([]Projection, len(s.Entities))
	for i, e := range s.Entities {
		tables[i] = Projection{Entity: e, Variables: e.Variables}
	}
	return tables
}

// Variables lists the variables of some tables.
func Variables(tables []Projection) (variables []*schema.Variable) {
	for _, t := range tables {
		variables = append(variables, t.Variables...)
	}
	return variables
}

// Areas are rows of one area entity, or the root's single row.
type Areas struct {
	Level *schema.Entity
	Spans []column.Span // ascending and disjoint
}

// Problem is a variable, or a whole entity, that cannot be read.
type Problem struct {
	Entity   string     `json:"entity"`
	Variable string     `json:"variable,omitempty"`
	Reason   string     `json:"reason"`
	Kind     fault.Kind `json:"-"`
}

func (p Problem) String() string {
	if p.Variable == "" {
		return p.Entity + ": " + p.Reason
	}
	return p.Entity + "." + p.Variable + ": " + p.Reason
}

// Explanation is the work behind a Request. The native engine has none to show.
type Explanation struct {
	Programs int64 `json:"programs"`
	FreqRows int64 `json:"freq_rows"`
	// Seconds is the engine's projected time in one process, where its costs have been measured.
	Seconds float64 `json:"engine_seconds,omitempty"`
	// Examples are the programs of the first partition.
	Examples []string `json:"examples,omitempty"`
}

// Fallback is a way of asking that an engine failed, and what is done in its place.
type Fallback struct {
	Form    string `json:"form"`
	Instead string `json:"instead"`
	Cause   string `json:"cause"`
}

// Runtime identifies an engine and what it can do. Its JSON is hashed into each
// checkpoint, so it holds nothing that varies between equal runs.
type Runtime struct {
	Engine           string  `json:"engine"` // "native" or "redengine"
	RedEngineVersion *string `json:"redengine_version"`
	Encoding         string  `json:"encoding,omitempty"` // of a classic database's text
	// Capabilities has the CoreCapabilities, TableView and any of the engine's own.
	// A nil value was not probed.
	Capabilities map[string]*bool `json:"capabilities"`
}

// The capabilities that the specification names. An engine may report others too.
const (
	Selection       = "selection"
	Number          = "number"
	InheritedDefine = "inherited_define"
	Freq            = "freq"
	Cmpcode         = "cmpcode"
	TableView       = "table_view"
)

// CoreCapabilities are those by which records are extracted.
var CoreCapabilities = []string{Selection, Number, InheritedDefine, Freq, Cmpcode}

// Native is the Runtime.Engine that needs nothing installed.
const Native = "native"
