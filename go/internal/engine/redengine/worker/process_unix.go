//go:build unix

package worker

/*
#include <signal.h>

static void die_of_faults(void) {
	const int faults[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
	for (unsigned i = 0; i < sizeof faults / sizeof *faults; i++) signal(faults[i], SIG_DFL);
}
*/
import "C"

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

func startWithReplies(cmd *exec.Cmd, replies *os.File) error {
	cmd.ExtraFiles = []*os.File{replies}
	cmd.Env = append(cmd.Environ(), repliesVariable+"=3")
	// In a group of its own, a worker does not mistake the terminal's Ctrl-C for its own crash.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}

func openReplies(descriptor uintptr) *os.File {
	syscall.CloseOnExec(int(descriptor))
	return os.NewFile(descriptor, "replies")
}

// exitWithParent covers a parent whose forked children keep the request pipe open.
func exitWithParent() {
	parent := os.Getppid()
	for os.Getppid() == parent {
		time.Sleep(250 * time.Millisecond)
	}
	exitNow()
}

// exitNow runs none of the engine's exit handlers, which could hang.
func exitNow() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

// dieOfFaults lets a crash of the engine end the worker at once. Go's own report of one can take twenty seconds.
func dieOfFaults() { C.die_of_faults() }
