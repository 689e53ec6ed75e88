package worker

import (
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/memory"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine/binding"
	"rxdb/go/internal/engine/redengine/freq"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// heapTarget makes the collector work harder before a huge area doubles the heap.
const heapTarget = 192 << 20

// Serve is the life of a worker process. It ends the process and never returns.
func Serve() {
	runtime.LockOSThread()
	dieOfFaults()
	debug.SetMemoryLimit(heapTarget)
	debug.SetGCPercent(800) // almost nothing outlives a table, so the heap is tiny between them
	pipe, _ := strconv.ParseUint(os.Getenv(repliesVariable), 10, 64)
	s := server{replies: gob.NewEncoder(openReplies(uintptr(pipe)))}

	requests := gob.NewDecoder(os.Stdin)
	if requests.Decode(&s.setup) != nil {
		os.Exit(1)
	}
	// These goroutines notice the parent's end even while the engine hangs.
	programs := make(chan Program, 1)
	inBackground(func() { forwardPrograms(requests, programs) })
	inBackground(exitWithParent)

	s.answer(s.start)
	for program := range programs {
		s.answer(func(end *reply) error { return s.run(program, end) })
	}
}

// inBackground starts a goroutine that the worker cannot do without. If it panics, the worker prints why and ends.
func inBackground(work func()) {
	go func() {
		var err error
		defer func() {
			if err != nil {
				fmt.Fprintln(os.Stderr, err)
				exitNow()
			}
		}()
		defer fault.Recover(&err)
		work()
	}()
}

// forwardPrograms ends the worker when the parent's pipe closes.
func forwardPrograms(requests *gob.Decoder, programs chan<- Program) {
	for {
		var program Program
		if requests.Decode(&program) != nil {
			exitNow()
		}
		programs <- program
	}
}

type server struct {
	setup      Setup
	replies    *gob.Encoder
	dictionary *binding.Dictionary
	text       freq.Decoding
}

func (s *server) send(r *reply) {
	if s.replies.Encode(r) != nil {
		exitNow()
	}
}

func (s *server) answer(work func(end *reply) error) {
	var end reply
	if err := work(&end); err != nil {
		end.Kind = fault.KindOf(err)
		end.Message = err.Error()
	}
	end.Resident = memory.Resident()
	s.send(&end)
}

func (s *server) start(end *reply) error {
	if err := binding.Load(s.setup.Library); err != nil {
		return fault.New(fault.IncompatibleRuntime, "RedEngine at %s cannot be loaded: %v\n"+
			"Newer builds need newer system libraries; `rxdb engine install` finds one that loads",
			s.setup.Library, err)
	}
	end.Greeting = Greeting{Version: binding.Version(), CanCloseSessions: binding.CanCloseSessions()}
	if s.setup.Encoding != "" {
		codePage, err := classic.TextEncoding(s.setup.Encoding)
		if err != nil {
			return err
		}
		s.text.CodePage = codePage.NewDecoder()
	}
	if s.setup.Database == "" {
		return nil
	}
	if err := s.open(); err != nil {
		return err
	}
	end.Greeting.Entities = s.dictionary.Entities(s.text.Label)
	return nil
}

// open falls back on the bare file name, which serves since the worker is in the database's folder.
// An engine may read paths in another code page than they are in.
func (s *server) open() error {
	for _, path := range []string{s.setup.Database, filepath.Base(s.setup.Database)} {
		s.dictionary = binding.Open(path)
		if s.dictionary != nil {
			return nil
		}
	}
	return fault.New(fault.DatabaseOpen, "RedEngine cannot open %s, and gives no reason; "+
		"check that it is a whole Redatam database, with its data files beside it", s.setup.Database)
}

func (s *server) run(program Program, end *reply) error {
	result, diagnostics := s.dictionary.Run(program.Text)
	if !program.KeepSession {
		defer result.Close()
	}
	// A session that comes with an error may be partial, so none of it is read.
	if err := sortDiagnostics(diagnostics, end); err != nil {
		return err
	}
	// An empty table may come as no output at all, which is unambiguous only if it was the only one.
	outputs := inProgramOrder(result.Outputs())
	oneEmptyTable := len(outputs) == 0 && len(program.Outputs) == 1
	if len(outputs) != len(program.Outputs) && !oneEmptyTable {
		return fault.New(fault.Engine, "RedEngine returned %d tables for a program of %d",
			len(outputs), len(program.Outputs))
	}
	for i, output := range program.Outputs {
		cells, add := s.gatherer(output)
		answer := reply{Cells: cells}
		if i < len(outputs) {
			answer.Outline = outline{Name: outputs[i].Name, Rows: outputs[i].Rows}
			err := result.Read(outputs[i].Index, output.Labels, func(rows *freq.Rows) error {
				answer.Outline.Types = rows.LastTypes()
				return add(rows)
			})
			if err != nil {
				return err
			}
		}
		s.send(&answer)
	}
	return nil
}

var tableName = regexp.MustCompile(`^\$table(\d+)$`)

// inProgramOrder goes by the names that the engine gives unnamed tables, if they all have one.
func inProgramOrder(outputs []binding.Output) []binding.Output {
	numbers := map[string]int{}
	for _, output := range outputs {
		match := tableName.FindStringSubmatch(output.Name)
		if match == nil {
			return outputs
		}
		numbers[output.Name], _ = strconv.Atoi(match[1])
	}
	slices.SortStableFunc(outputs, func(a, b binding.Output) int { return numbers[a.Name] - numbers[b.Name] })
	return outputs
}

func (s *server) gatherer(output Output) (*freq.Cells, func(*freq.Rows) error) {
	if !output.Numbers {
		normaliser := freq.NewNormaliser(output.Shape, s.text)
		return &normaliser.Cells, normaliser.Add
	}
	cells := &freq.Cells{Dimensions: []column.Values{{Type: freq.ColumnType(schema.Real)}}}
	return cells, func(rows *freq.Rows) error {
		for _, field := range rows.Fields {
			if number, ok := field.Number(); ok {
				cells.Dimensions[0].Reals = append(cells.Dimensions[0].Reals, number)
			}
		}
		return nil
	}
}

// sortDiagnostics puts warnings in the reply and returns the rest as an error.
func sortDiagnostics(diagnostics []binding.Diagnostic, end *reply) error {
	var errors []string
	for _, d := range diagnostics {
		switch d.Severity {
		case binding.Exception:
			return fault.New(fault.Engine, "RedEngine failed: %s", d.Message)
		case binding.CompileError:
			errors = append(errors, fmt.Sprintf("%s (%s, line %d)", d.Message, d.Code, d.Line))
		default:
			end.Warnings = append(end.Warnings, fmt.Sprintf("RedEngine warned: %s (%s)", d.Message, d.Code))
		}
	}
	if len(errors) > 0 {
		shown := errors[:min(len(errors), 3)]
		return fault.New(fault.SPCCompile, "RedEngine rejected the program: %s", strings.Join(shown, "; "))
	}
	return nil
}
