package swar

import "encoding/binary"

// route moves the bytes that a bitmap byte selects to the bottom of a word, by 1, then 2, then 4 places.
type route struct{ keep, by1, by2, by4 uint64 }

var routes, selected = func() (routes [256]route, selected [256]uint8) {
	for mask := range routes {
		r := &routes[mask]
		for at := range 8 {
			if mask>>at&1 == 0 {
				continue
			}
			r.keep |= 0xFF << (8 * at)
			distance := at - int(selected[mask])
			for stage, move := range []*uint64{&r.by1, &r.by2, &r.by4} {
				if step := distance & (1 << stage); step > 0 {
					*move, at = *move|0xFF<<(8*at), at-step
				}
			}
			selected[mask]++
		}
	}
	return routes, selected
}()

// Compress copies the values whose bit is set to the start of out, which is as long as values and may be values.
func Compress(out, values, bitmap []byte) {
	n, words := 0, Words(values)
	for i, mask := range bitmap[:len(words)] {
		r := &routes[mask]
		x := words[i] & r.keep
		x = x&^r.by1 | x&r.by1>>8
		x = x&^r.by2 | x&r.by2>>16
		binary.LittleEndian.PutUint64(out[n:n+8], x&^r.by4|x&r.by4>>32)
		n += int(selected[mask])
	}
	for i := 8 * len(words); i < len(values); i++ {
		if bitmap[i/8]>>(i%8)&1 == 1 {
			out[n], n = values[i], n+1
		}
	}
}

// Expand is the reverse of Compress. It leaves the values of out whose bit is clear as they are.
func Expand(out, dense, bitmap []byte) {
	n, words := 0, Words(out)
	dense = append(dense, make([]byte, 8)...)
	for i, mask := range bitmap[:len(words)] {
		r := &routes[mask]
		x := binary.LittleEndian.Uint64(dense[n : n+8])
		x ^= (x ^ x<<32) & r.by4
		x ^= (x ^ x<<16) & r.by2
		x ^= (x ^ x<<8) & r.by1
		words[i] ^= (words[i] ^ x) & r.keep
		n += int(selected[mask])
	}
	for i := 8 * len(words); i < len(out); i++ {
		if bitmap[i/8]>>(i%8)&1 == 1 {
			out[i], n = dense[n], n+1
		}
	}
}
