package column

// Resize returns a slice of length n with undefined content, reusing s if it can.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

// Fill sets every element of s. It sets a few, and then doubles them by copying.
func Fill[T any](s []T, x T) {
	done := min(len(s), 16)
	for i := range s[:done] {
		s[i] = x
	}
	for done < len(s) {
		done += copy(s[done:], s[:done])
	}
}

// Ascending is the numbers from 0 up to n.
func Ascending(n int) []uint32 {
	s := make([]uint32, n)
	for i := range s {
		s[i] = uint32(i)
	}
	return s
}

// Convert sets each element of out to that of in.
func Convert[Out, In uint8 | int32 | uint32 | int64 | float64](out []Out, in []In) {
	out = out[:len(in)]
	for i, x := range in {
		out[i] = Out(x)
	}
}
