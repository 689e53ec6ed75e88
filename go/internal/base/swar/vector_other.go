//go:build !amd64

package swar

var useVectors = false

func unpackVectors(_, _ []byte, _ int, _ Order) (values int) { return 0 }
func compressVectors(_, _, _ []byte) (words, kept int)       { return 0, 0 }
func expandVectors(_, _, _ []byte) (words, used int)         { return 0, 0 }

func packVectors(_, _ []byte, _ int) (done int)                { return 0 }
func translateVectors(_, _ []uint8, _ *[256]uint8) (done int)  { return 0 }
func equalBitsVectors(_, _ []uint8, _ uint8) (done int)        { return 0 }
func largestVectors(_ []uint8) (largest uint8, done int)       { return 0, 0 }
func stepsVectors(_, _ []int32, _ *[2]int32) (done int)        { return 0 }
func excessVectors(_ []uint8, _ []int32, _ int32) (done int)   { return 0 }
func addUpVectors(_ []int32, _ []uint8, _, _ int32) (done int) { return 0 }

type planes struct{}

func (*planes) reset()                                               {}
func (*planes) totalByPlane(_ []uint64, _ []uint8) (places []uint64) { return nil }
