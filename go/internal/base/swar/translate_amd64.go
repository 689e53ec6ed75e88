package swar

// tableBlock is sixteen entries of a table, which is what one shuffle looks up.
type tableBlock struct {
	entries [16]uint8
	first   uint8 // the value that its first entry is for
}

// translateVectors looks each value up in every block of the table that is not all zeros.
func translateVectors(out, values []uint8, table *[256]uint8) (done int) {
	done = wholeVectors(len(values), 2*vectorBytes)
	if done == 0 {
		return 0
	}
	blocks := make([]tableBlock, 0, 16)
	for first := 0; first < len(table); first += 16 {
		entries := [16]uint8(table[first:])
		if first == 0 || entries != [16]uint8{} {
			blocks = append(blocks, tableBlock{entries: entries, first: uint8(first)})
		}
	}
	_ = out[done-1]
	translateAVX2(&out[0], &values[0], done, &blocks[0], len(blocks))
	return done
}

//go:noescape
func translateAVX2(out, values *byte, n int, blocks *tableBlock, blockCount int)

func equalBitsVectors(bitmap, values []uint8, x uint8) (done int) {
	done = wholeVectors(len(values), vectorBytes)
	if done > 0 {
		_ = bitmap[done/8-1]
		equalBitsAVX2(&bitmap[0], &values[0], done, x)
	}
	return done
}

//go:noescape
func equalBitsAVX2(bitmap, values *byte, n int, x uint8)

func largestVectors(values []uint8) (largest uint8, done int) {
	done = wholeVectors(len(values), vectorBytes)
	if done == 0 {
		return 0, 0
	}
	return largestAVX2(&values[0], done), done
}

//go:noescape
func largestAVX2(values *byte, n int) uint8
