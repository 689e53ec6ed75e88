package swar

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func randomValues(random *rand.Rand, n, width int) []byte {
	values := make([]byte, n)
	for i := range values {
		values[i] = byte(random.IntN(1 << width))
	}
	return values
}

func TestPackAndUnpackAgreeWithBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := 1; width <= 8; width++ {
		for n := range 270 {
			values := randomValues(random, n, width)
			want := make([]byte, (n+7)/8*width)
			for bit := range n * width {
				want[bit/8] |= values[bit/width] >> (bit % width) & 1 << (bit % 8)
			}
			if got := Pack([]byte{7}, values, width); !bytes.Equal(got[1:], want) || got[0] != 7 {
				t.Fatalf("Pack of %d values of %d bits: got %x, want %x", n, width, got[1:], want)
			}
			got := make([]byte, n)
			Unpack(got, want, width)
			if !bytes.Equal(got, values) {
				t.Fatalf("Unpack of %d values of %d bits: got %v, want %v", n, width, got, values)
			}
		}
	}
}

func TestCompressAndExpandUnderEveryMask(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for mask := range 256 {
		values := randomValues(random, 16+mask%8, 8)
		bitmap := []byte{byte(random.Uint32()), byte(mask), byte(mask)}
		var kept []byte
		restored := bytes.Repeat([]byte{0xEE}, len(values))
		for i, value := range values {
			if bitmap[i/8]>>(i%8)&1 == 1 {
				kept = append(kept, value)
				restored[i] = value
			}
		}
		inPlace := slices.Clone(values)
		Compress(inPlace, inPlace, bitmap)
		if !bytes.Equal(inPlace[:len(kept)], kept) {
			t.Fatalf("Compress under %08b: got %v, want %v", bitmap, inPlace, kept)
		}
		out := bytes.Repeat([]byte{0xEE}, len(values))
		Expand(out, kept, bitmap)
		if !bytes.Equal(out, restored) {
			t.Fatalf("Expand under %08b: got %v, want %v", bitmap, out, restored)
		}
	}
}

func TestComparisonsForEveryPairOfBytes(t *testing.T) {
	for a := range 256 {
		for b := range 256 {
			values := make([]byte, 11)
			values[(a+b)%11] = byte(a)
			if got := AnyAtLeast(values, b); got != (a >= b) {
				t.Fatalf("AnyAtLeast(%d, %d) = %v", a, b, got)
			}
			if got := Equal(uint64(a)<<8|0xFF, uint64(b)<<8) >> 8 & 0xFF; (got == 1) != (a == b) {
				t.Fatalf("Equal(%d, %d) = %d", a, b, got)
			}
		}
	}
}

func TestUnpackTopFirstAgreesWithBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for order, byteSwap := range map[Order]int{TopFirst: 0, TopFirstInWords: 3} {
		for width := 1; width <= 8; width++ {
			want := make([]byte, 8*(16+width))
			data := randomValues(random, len(want)*width/8+16, 8)
			for bit := range len(want) * width {
				next := data[bit/8^byteSwap] >> (7 - bit%8) & 1
				want[bit/width] = want[bit/width]<<1 | next
			}
			got := make([]byte, len(want))
			UnpackTopFirst(got, data, width, order)
			if !bytes.Equal(got, want) {
				t.Fatalf("order %d, %d bits: got %v, want %v", order, width, got, want)
			}
		}
	}
}

func TestLoadPadsWithZeros(t *testing.T) {
	data := randomValues(rand.New(rand.NewPCG(4, 4)), 20, 8)
	padded := slices.Concat(data, make([]byte, 16))
	for at := range len(data) + 8 {
		want := binary.LittleEndian.Uint64(padded[at:])
		if got := Load(data, at); got != want {
			t.Errorf("at %d: got %x, want %x", at, got, want)
		}
	}
}

func TestBitsGathersEveryByte(t *testing.T) {
	for want := range 256 {
		var word uint64
		for bit := range 8 {
			word |= uint64(want>>bit&1) << (8 * bit)
		}
		if got := Bits(word); int(got) != want {
			t.Errorf("got %08b, want %08b", got, want)
		}
	}
}

func TestCountBitsAgreesWithBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for n := range 40 {
		bitmap := randomValues(random, n, 8)
		want := 0
		for bit := range 8 * n {
			want += int(bitmap[bit/8] >> (bit % 8) & 1)
		}
		if got := CountBits(bitmap); got != want {
			t.Errorf("%x: got %d, want %d", bitmap, got, want)
		}
	}
}

// TestMain runs every test twice: with the processor's vector instructions, if it has them, and without.
func TestMain(m *testing.M) {
	withVectors := m.Run()
	useVectors = false
	os.Exit(max(withVectors, m.Run()))
}
