package durable

import (
	"time"

	"rxdb/go/internal/base/fault"
)

// On Windows a file cannot be replaced or deleted while another program has it open. A virus scanner lets go within
// moments, and Excel only when the user closes the file.
const (
	patience   = 2 * time.Second
	firstPause = 5 * time.Millisecond
)

// patiently changes a file, and tries again for a while if the system may only be busy with it.
func patiently(path string, change func() error) error {
	err := change()
	deadline := time.Now().Add(patience)
	for pause := firstPause; mayPass(err) && time.Now().Before(deadline); pause *= 2 {
		time.Sleep(min(pause, time.Until(deadline)))
		err = change()
	}
	if mayPass(err) && heldOpen(path) != nil {
		const format = "%s is open in another program, such as Excel, Stata or a notebook; close it there and try again"
		return fault.New(fault.Output, format, path)
	}
	return err
}

// AwaitFree fails if another program keeps a file from being deleted. It changes nothing.
func AwaitFree(path string) error {
	return patiently(path, func() error { return heldOpen(path) })
}
