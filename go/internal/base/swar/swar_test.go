package swar

import (
	"bytes"
	"encoding/binary"
	"math"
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
			values := make([]byte, 75)
			values[(a+b)%75] = byte(a)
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

func TestTranslateAgreesWithByteByByte(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for n := range 300 {
		table := randomValues(random, 1+random.IntN(256), 8)
		clear(table[:random.IntN(len(table))])
		values := randomValues(random, n, 8)
		want := make([]byte, n)
		for i, value := range values {
			if int(value) < len(table) {
				want[i] = table[value]
			}
		}
		Translate(values, values, table)
		if !bytes.Equal(values, want) {
			t.Fatalf("by %v: got %v, want %v", table, values, want)
		}
	}
}

func TestEqualBitsAgreesWithBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for n := range 150 {
		values := randomValues(random, n, 2)
		x := uint8(n % 3)
		want := make([]byte, (n+7)/8)
		for i, value := range values {
			if value == x {
				want[i/8] |= 1 << (i % 8)
			}
		}
		got := bytes.Repeat([]byte{0xFF}, len(want))
		EqualBits(got, values, x)
		if !bytes.Equal(got, want) {
			t.Fatalf("%d in %v: got %08b, want %08b", x, values, got, want)
		}
	}
}

func TestStepsAndTheirSums(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for n := 1; n < 150; n++ {
		least := random.Int32N(2000) - 1000
		excess := randomValues(random, n, 8)
		values := []int32{int32(random.Uint32())}
		var want []int32
		for i := range n {
			want = append(want, least+int32(excess[i]))
			values = append(values, values[i]+want[i])
		}
		steps := make([]int32, n)
		smallest, largest := Steps(steps, values)
		if !slices.Equal(steps, want) || smallest != slices.Min(want) || largest != slices.Max(want) {
			t.Fatalf("Steps: got %v from %d to %d, want %v", steps, smallest, largest, want)
		}
		narrow := make([]uint8, n)
		Excess(narrow, want, least)
		if !bytes.Equal(narrow, excess) {
			t.Fatalf("Excess: got %v, want %v", narrow, excess)
		}
		sums := make([]int32, n)
		AddUp(sums, excess, values[0], least)
		if !slices.Equal(sums, values[1:]) {
			t.Fatalf("AddUp: got %v, want %v", sums, values[1:])
		}
	}
}

func TestSumsAgreeWithRowByRow(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	var weights Weights // reused, as it is in use
	for _, rows := range []int{0, 1, 7, 8, 9, 2047, 2048, 2049, 10_000, 4096} {
		weights.Reset(rows)
		for row := range weights.OfRow {
			weights.OfRow[row] = random.Uint64()<<TallyBits | 1
		}
		if rows == 4096 { // the largest sums that the lanes must hold
			weights.OfRow = slices.Repeat([]uint64{math.MaxUint64&^(1<<TallyBits-1) | 1}, rows)
		}
		for possible := 1; possible < 40; possible++ {
			codes := make([]uint8, rows)
			for row := 1; row < rows; row++ {
				codes[row] = uint8(possible - 1 - random.IntN(1+possible/3))
			}
			checkSums(t, &weights, codes, possible)
		}
	}
}

func checkSums(t *testing.T, weights *Weights, codes []uint8, possible int) {
	wantTotals := make([]uint64, possible)
	wantPlaces := make([]uint64, possible)
	for row, code := range codes {
		wantTotals[code] += weights.OfRow[row]
		wantPlaces[code] += uint64(row)
	}
	totals := slices.Repeat([]uint64{7}, possible)
	places := weights.TotalByCode(totals, codes)
	if !slices.Equal(totals, wantTotals) || places != nil && !slices.Equal(places, wantPlaces) {
		t.Fatalf("%d rows: got %x and %v, want %x and %v", len(codes), totals, places, wantTotals, wantPlaces)
	}
	var wantTotal, wantTotalOfTotals uint64
	for _, code := range codes {
		wantTotal += totals[code]
		wantTotalOfTotals += wantTotal
	}
	total, totalOfTotals := RunningTotals(codes, totals)
	if total != wantTotal || totalOfTotals != wantTotalOfTotals {
		t.Fatalf("%v: got %x and %x, want %x and %x", codes, total, totalOfTotals, wantTotal, wantTotalOfTotals)
	}
}

// TestMain runs every test twice: with the processor's vector instructions, if it has them, and without.
func TestMain(m *testing.M) {
	withVectors := m.Run()
	useVectors = false
	os.Exit(max(withVectors, m.Run()))
}
