package swar

// Translate sets out[i] to table[values[i]]. out may be values. A value beyond the table gives 0.
func Translate(out, values, table []uint8) {
	var padded [256]uint8 // spares a bounds check
	copy(padded[:], table)
	done := translateVectors(out, values, &padded)
	out = out[done:len(values)]
	for i, value := range values[done:] {
		out[i] = padded[value]
	}
}

// EqualBits sets a bit, lowest first, for each of the values that is x. The rest of its last byte is cleared.
func EqualBits(bitmap, values []uint8, x uint8) {
	inEachByte := uint64(x) * Ones
	words := Words(values)
	for i := equalBitsVectors(bitmap, values, x) / 8; i < len(words); i++ {
		bitmap[i] = Bits(Equal(words[i], inEachByte))
	}
	if rest := len(values) % 8; rest > 0 {
		last := loadTail(values, 8*len(words))
		bitmap[len(words)] = Bits(Equal(last, inEachByte)) & (1<<rest - 1)
	}
}
