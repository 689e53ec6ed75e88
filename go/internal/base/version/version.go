// Package version identifies this build of rxdb.
package version

import "runtime"

// Number is rxdb's own version.
const Number = "0.2.0"

// Host is the rxdb build and machine that did some work.
type Host struct {
	Version string `json:"rxdb_version"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}

// ThisHost describes the running process.
func ThisHost() Host { return Host{Version: Number, OS: runtime.GOOS, Arch: runtime.GOARCH} }
