// Package memory measures memory, in bytes.
package memory
