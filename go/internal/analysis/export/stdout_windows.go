package export

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// openStdout copies the handle as it is now. That of os.Stdout is closed if Python has redirected its output since.
func openStdout() (_ *os.File, release func(), _ error) {
	current, err := windows.GetStdHandle(windows.STD_OUTPUT_HANDLE)
	if err != nil {
		return nil, nil, err
	}
	self := windows.CurrentProcess()
	var own windows.Handle
	err = windows.DuplicateHandle(self, current, self, &own, 0, false, windows.DUPLICATE_SAME_ACCESS)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(own), "stdout")
	return file, func() { file.Close() }, nil
}

// Windows has three errors for a pipe that lost its reader.
func isClosedPipe(err error) bool {
	return errors.Is(err, windows.ERROR_NO_DATA) ||
		errors.Is(err, windows.ERROR_BROKEN_PIPE) ||
		errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}
