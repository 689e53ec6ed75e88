package export

import (
	"os"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

// orderedFile formats pieces in the background, and writes them in the order in which they were added.
type orderedFile struct {
	file    *os.File
	pending []func() ([]byte, error)
	spare   []byte
}

// add starts format, which appends to the buffer that it is given.
func (o *orderedFile) add(format func(buffer []byte) []byte) error {
	buffer := o.spare[:0]
	o.pending, o.spare = append(o.pending, parallel.Start(func() ([]byte, error) { return format(buffer), nil })), nil
	return o.writeUntil(2 * parallel.Cores())
}

// writeUntil writes the oldest pieces until only so many are pending.
func (o *orderedFile) writeUntil(pending int) (err error) {
	for err == nil && len(o.pending) > pending {
		if o.spare, err = o.pending[0](); err == nil {
			_, err = o.file.Write(o.spare)
			err = fault.Wrap(fault.Output, err, "cannot write the export")
		}
		o.pending = o.pending[1:]
	}
	return err
}

// abandon waits for the pieces that will not be written.
func (o *orderedFile) abandon() {
	for _, wait := range o.pending {
		_, _ = wait()
	}
}
