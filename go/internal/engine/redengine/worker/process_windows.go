package worker

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func startWithReplies(cmd *exec.Cmd, replies *os.File) error {
	handle := replies.Fd()
	const inherit = windows.HANDLE_FLAG_INHERIT
	if err := windows.SetHandleInformation(windows.Handle(handle), inherit, inherit); err != nil {
		return err
	}
	cmd.Env = append(cmd.Environ(), fmt.Sprintf("%s=%d", repliesVariable, handle))
	// With no console, a worker does not mistake Ctrl-C for its own crash.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		CreationFlags:              windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP,
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(handle)},
	}
	return cmd.Start()
}

func openReplies(handle uintptr) *os.File { return os.NewFile(handle, "replies") }

// exitWithParent has nothing to do: without fork, the request pipe closes with the parent.
func exitWithParent() {}

// exitNow runs none of the engine's exit handlers, which could hang.
func exitNow() {
	_ = windows.TerminateProcess(windows.CurrentProcess(), 0)
	select {}
}

func dieOfFaults() {}
