package swar

import (
	"encoding/binary"
	"math/bits"
)

// route moves the bytes that a bitmap byte selects to the bottom of a word, by 1, then 2, then 4 places.
type route struct{ keep, by1, by2, by4 uint64 }

// routes has the route for each bitmap byte, and selected the number of bytes that it keeps.
var routes, selected = func() (routes [256]route, selected [256]uint8) {
	for mask := range routes {
		routes[mask] = routeFor(uint8(mask))
		selected[mask] = uint8(bits.OnesCount8(uint8(mask)))
	}
	return routes, selected
}()

func routeFor(mask uint8) (r route) {
	to := 0
	for from := range 8 {
		if mask>>from&1 == 0 {
			continue
		}
		r.keep |= byteAt(from)
		at := from
		for stage, moved := range []*uint64{&r.by1, &r.by2, &r.by4} {
			if step := (from - to) & (1 << stage); step > 0 {
				*moved |= byteAt(at)
				at -= step
			}
		}
		to++
	}
	return r
}

func byteAt(place int) uint64 { return 0xFF << (8 * place) }

// moveDown moves the masked bits of x down, onto bits that are clear or are moving too.
func moveDown(x, mask uint64, places uint) uint64 { return x&^mask | (x&mask)>>places }

// blend has y's bits where the mask is set, and x's elsewhere.
func blend(x, y, mask uint64) uint64 { return x ^ (x^y)&mask }

func isSet(bitmap []byte, i int) bool { return bitmap[i/8]>>(i%8)&1 == 1 }

// Compress copies the values whose bit is set to the start of out, which is as long as values and may be values.
func Compress(out, values, bitmap []byte) {
	words := Words(values)
	done, n := compressVectors(out, values, bitmap)
	for i := done; i < len(words); i++ {
		mask := bitmap[i]
		r := &routes[mask]
		x := words[i] & r.keep
		x = moveDown(x, r.by1, 8)
		x = moveDown(x, r.by2, 16)
		x = moveDown(x, r.by4, 32)
		binary.LittleEndian.PutUint64(out[n:n+8], x)
		n += int(selected[mask])
	}
	for i := 8 * len(words); i < len(values); i++ {
		if isSet(bitmap, i) {
			out[n] = values[i]
			n++
		}
	}
}

// Expand is the reverse of Compress. It leaves the values of out whose bit is clear as they are.
func Expand(out, dense, bitmap []byte) {
	words := Words(out)
	dense = append(dense, make([]byte, 8)...) // so that a whole word can be read at any value
	done, n := expandVectors(out, dense, bitmap)
	for i := done; i < len(words); i++ {
		mask := bitmap[i]
		r := &routes[mask]
		x := binary.LittleEndian.Uint64(dense[n : n+8])
		x = blend(x, x<<32, r.by4)
		x = blend(x, x<<16, r.by2)
		x = blend(x, x<<8, r.by1)
		words[i] = blend(words[i], x, r.keep)
		n += int(selected[mask])
	}
	for i := 8 * len(words); i < len(out); i++ {
		if isSet(bitmap, i) {
			out[i] = dense[n]
			n++
		}
	}
}
