package classic

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func randomField(random *rand.Rand, alphabet string, length int) []byte {
	field := make([]byte, length)
	for i := range field {
		field[i] = alphabet[random.IntN(len(alphabet))]
	}
	return field
}

func TestTrimPaddingAgreesWithTrimRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		field := randomField(random, " \x00\x01!0a\x80\xa0", random.IntN(20))
		field = append(field, randomField(random, " \x00", random.IntN(20))...)
		got := trimPadding(field)
		if !bytes.Equal(got, bytes.TrimRight(field, " \x00")) {
			t.Fatalf("%q became %q", field, got)
		}
	}
}

func TestPlainDigitsAgreesWithParseUint(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		field := randomField(random, strings.Repeat("0123456789", 5)+"/: -", 1+random.IntN(20))
		want, err := strconv.ParseUint(string(field), 10, 63)
		wantPlain := err == nil && len(field) <= 18
		got, plain := plainDigits(field)
		if plain != wantPlain || (plain && got != int64(want)) {
			t.Fatalf("%q gave %d, %v", field, got, plain)
		}
	}
}

func TestExtendSignAgreesWithConversion(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		word := random.Uint32()
		for _, c := range []struct{ stored, signBit, want int64 }{
			{stored: int64(word), signBit: 0, want: int64(word)},
			{stored: int64(word), signBit: 1 << 31, want: int64(int32(word))},
			{stored: int64(uint16(word)), signBit: 1 << 15, want: int64(int16(word))},
		} {
			if got := extendSign(c.stored, c.signBit); got != c.want {
				t.Fatalf("%+v: got %d", c, got)
			}
		}
	}
}
