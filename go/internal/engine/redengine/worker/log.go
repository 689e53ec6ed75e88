package worker

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// smallCount is below what a number of rows could tell something about a few people.
const smallCount = 100

// outline is what can be said of an output without any of its values.
type outline struct {
	Name string
	Rows int
	// Types has a letter for each field of the last row.
	Types string
}

func (o outline) String() string {
	rows := fmt.Sprint(o.Rows)
	if o.Rows < smallCount {
		rows = fmt.Sprint("under ", smallCount)
	}
	return fmt.Sprintf("output %q: %s rows, of %d fields %s", o.Name, rows, len(o.Types), o.Types)
}

// entry is one program in the log.
type entry struct {
	program Program
	began   time.Time
	// earlier is how many programs its process had run.
	earlier int
	notes   []string
}

func (e *entry) note(what any) { e.notes = append(e.notes, fmt.Sprint(what)) }

func (e *entry) writeTo(log io.Writer) {
	const heading = "== %.3f s, after %d programs in its process\n%s-- %s\n\n"
	fmt.Fprintf(log, heading, time.Since(e.began).Seconds(), e.earlier, e.program.Text, strings.Join(e.notes, "\n-- "))
}
