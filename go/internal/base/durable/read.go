package durable

import (
	"os"
	"syscall"
)

// OpenToRead opens a regular file.
func OpenToRead(path string) (*os.File, error) {
	// It blocks all the same. The flag spares four system calls with which Go finds that out.
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// ReadAt fills a buffer from a file that it holds open for no longer than that.
func ReadAt(path string, buffer []byte, offset int64) error {
	file, err := OpenToRead(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.ReadAt(buffer, offset)
	return err
}
