//go:build unix

package export

import (
	"errors"
	"os"
	"syscall"
)

func openStdout() (_ *os.File, release func(), _ error) { return os.Stdout, func() {}, nil }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
