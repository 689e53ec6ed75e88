//go:build !amd64

package swar

var useVectors = false

func unpackVectors(_, _ []byte, _ int, _ Order) (values int) { return 0 }
func compressVectors(_, _, _ []byte) (words, kept int)       { return 0, 0 }
func expandVectors(_, _, _ []byte) (words, used int)         { return 0, 0 }
