package parquetio

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"rxdb/go/internal/model/column"
)

// packBitByBit is the plain twin of Parquet's bit packing.
func packBitByBit[T uint32 | int64](values []T, width int) []byte {
	packed := make([]byte, (len(values)*width+7)/8)
	for bit := range len(values) * width {
		packed[bit/8] |= byte(values[bit/width]>>(bit%width)&1) << (bit % 8)
	}
	return packed
}

func randomNumbers[T uint8 | uint32 | int32 | int64](random *rand.Rand, n, width int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = T(random.Uint64() >> (64 - width))
	}
	return numbers
}

func mustMatch[T comparable](t *testing.T, what string, size int, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s, %d: got %v, want %v", what, size, got, want)
	}
}

func TestWidePackingAgreesWithBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := range 65 {
		want := randomNumbers[int64](random, 19, width)
		got := make([]int64, len(want))
		unpack(got, packBitByBit(want, width), width)
		mustMatch(t, "unpack", width, got, want)
	}
	for _, width := range []int{16, 32} {
		values := randomNumbers[uint32](random, 24, width)
		want := append([]byte{7}, packBitByBit(values, width)...)
		mustMatch(t, "appendWide", width, appendWide([]byte{7}, values, width), want)
	}
}

func TestAlignedWidthIsTheLeastPowerOfTwoThatFits(t *testing.T) {
	widths := map[uint32]int{0: 0, 1: 1, 2: 2, 3: 2, 4: 4, 15: 4, 16: 8, 255: 8, 256: 16, 65535: 16, 65536: 32}
	for largest, want := range widths {
		if got := alignedWidth(largest); got != want {
			t.Errorf("%d takes %d bits, want %d", largest, got, want)
		}
	}
}

func TestHybridReadsRepeatsAndPackedRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for width := 1; width <= 32; width++ {
		var data []byte
		var want, wantRuns []uint32
		for _, value := range randomNumbers[uint32](random, 3, width) {
			count := 1 + random.IntN(200)
			data = binary.AppendUvarint(data, uint64(2*count))
			data = append(data, packBitByBit([]uint32{value}, width)...)
			want = append(want, slices.Repeat([]uint32{value}, count)...)
			wantRuns = append(wantRuns, uint32(len(want)))
		}
		got := make([]uint32, len(want))
		runs, err := decodeHybrid(got, data, width, unpack, nil)
		check(t, err)
		mustMatch(t, "repeats", width, got, want)
		mustMatch(t, "their runs", width, runs, wantRuns)

		const groups = 2
		packed := randomNumbers[uint32](random, 8*groups, width)
		data = append(data, 2*groups+1)
		data = append(data, packBitByBit(packed, width)...)
		want = append(want, packed[:11]...) // the rest is padding
		got = make([]uint32, len(want))
		runs, err = decodeHybrid(got, data, width, unpack, nil)
		check(t, err)
		mustMatch(t, "repeats and a packed run", width, got, want)
		mustMatch(t, "their runs", width, runs, nil)
	}
}

// plainDelta writes DELTA_BINARY_PACKED as other writers do: with any width, and each miniblock its own.
func plainDelta(random *rand.Rand, blocks int) (data []byte, values []int64) {
	const miniblocks, perMiniblock = 4, 64
	values = []int64{random.Int64N(1000) - 500}
	data = binary.AppendUvarint(data, miniblocks*perMiniblock)
	data = binary.AppendUvarint(data, miniblocks)
	data = binary.AppendUvarint(data, uint64(1+blocks*miniblocks*perMiniblock))
	data = binary.AppendVarint(data, values[0])
	for range blocks {
		smallest := random.Int64N(20) - 10
		data = binary.AppendVarint(data, smallest)
		var packed []byte
		for range miniblocks {
			width := pick(random, 0, 3, 3, 8, 9, 16, 61, 64)
			excesses := randomNumbers[int64](random, perMiniblock, width)
			data = append(data, byte(width))
			packed = append(packed, packBitByBit(excesses, width)...)
			for _, excess := range excesses {
				values = append(values, values[len(values)-1]+smallest+excess)
			}
		}
		data = append(data, packed...)
	}
	return data, values
}

func mustDecodeDelta[T int32 | int64](t *testing.T, data []byte, want []T) {
	t.Helper()
	got := make([]T, len(want))
	rest, err := decodeDelta(got, append(data, "rest"...))
	check(t, err)
	mustMatch(t, "deltas", len(want), got, want)
	mustMatch(t, "what follows them", len(want), rest, []byte("rest"))
}

func TestDeltasOfAPlainWriterAndOfOurs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for blocks := range 12 {
		data, want := plainDelta(random, blocks)
		mustDecodeDelta(t, data, want)
		wrapped := make([]int32, len(want))
		column.Convert(wrapped, want)
		mustDecodeDelta(t, data, wrapped)
	}
	for _, n := range []int{0, 1, 2, 33, 128, 129, 130, 300} {
		for _, width := range []int{0, 1, 3, 7, 8, 15, 31} {
			want := randomNumbers[int32](random, n, width)
			mustDecodeDelta(t, appendDelta(nil, want), want)
		}
	}
}

// randomKeys has neighbours that are equal, or share any number of bytes on either side of 8 and 16.
func randomKeys(random *rand.Rand, n int) (keys []string) {
	key := ""
	for range n {
		if random.IntN(4) > 0 {
			kept := key[:len(key)-random.IntN(min(len(key), 14)+1)]
			key = kept + string(randomNumbers[uint8](random, random.IntN(11), 2))
		}
		keys = append(keys, key)
	}
	return keys
}

func TestDeltaTextAgreesWithByteByByte(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var d SplitTexts
	for n := 1; n < 150; n++ {
		keys := randomKeys(random, n)
		var v, back column.Vector
		entries := v.SetPlain(column.Text)
		var prefixes []int32
		var suffixes []byte
		last := ""
		for _, key := range keys {
			entries.AppendText([]byte(key))
			shared := min(len(key), len(last))
			for !strings.HasPrefix(last, key[:shared]) {
				shared--
			}
			prefixes = append(prefixes, int32(shared))
			suffixes = append(suffixes, key[shared:]...)
			last = key
		}
		d.split(&v)
		page, _ := d.append(nil)
		mustMatch(t, "prefixes", n, d.Prefixes, prefixes)
		if !bytes.HasSuffix(page, suffixes) {
			t.Fatalf("%d keys: the page %v does not end in %v", n, page, suffixes)
		}

		back.SetIndexed(back.SetPlain(column.Text), 0)
		check(t, d.decode(&back, n, page, true))
		mustEqual(t, "keys", describe(&back, true), describe(&v, true))
		checkRuns(t, "keys", &back)
		if runs := len(slices.Compact(keys)); len(back.Runs) != runs {
			t.Fatalf("%d keys: %d runs, want %d", n, len(back.Runs), runs)
		}
	}
}

func TestNullsAreDroppedAndRestoredAsRowByRow(t *testing.T) {
	const missing = 254
	nullEntries := map[column.State]uint32{column.Missing: missing, column.NotApplicable: missing + 1}
	random := rand.New(rand.NewPCG(5, 5))
	for n := range 70 {
		numbers := randomNumbers[uint32](random, n, 7)
		states := make([]uint8, n)
		defined := make([]uint8, (n+7)/8)
		want := slices.Clone(numbers)
		var dense []uint32
		for row := range n {
			state := column.State(random.IntN(3))
			states[row] = uint8(state)
			if state == column.Valid {
				dense = append(dense, numbers[row])
				defined[row/8] |= 1 << (row % 8)
			} else {
				want[row] = nullEntries[state]
			}
		}
		keepValid(numbers, states)
		mustMatch(t, "keepValid", n, numbers[:len(dense)], dense)

		got := make([]uint32, n)
		expandIndex(got, append(dense, 0), defined, states, missing)
		mustMatch(t, "expandIndex", n, got, want)
	}
}

func TestHuffmanFramesAreZstd(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	reader, err := zstd.NewReader(nil)
	check(t, err)
	defer reader.Close()
	var c compressor
	for range 60 {
		var page []byte
		var cuts []int
		for range 1 + random.IntN(3) {
			cuts = append(cuts, len(page))
			size := pick(random, 1, 255, 256, 5000, largestBlock, largestBlock+1, 300_000)
			page = append(page, randomNumbers[uint8](random, size, pick(random, 0, 1, 5, 8))...)
		}
		frame := c.appendHuffmanFrame(nil, page, cuts)
		back, err := reader.DecodeAll(frame, nil)
		check(t, err)
		if !bytes.Equal(back, page) {
			t.Fatalf("%d bytes cut at %v came back changed", len(page), cuts)
		}
		frame[len(frame)-1]++
		if _, err := reader.DecodeAll(frame, nil); err == nil {
			t.Fatal("a frame with a wrong checksum was read")
		}
	}
}

func TestAPageOfLongRunsIsSearchedForThem(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var page []byte
	for _, code := range randomNumbers[uint8](random, 200, 4) {
		page = append(page, bytes.Repeat([]byte{code}, 300)...)
	}
	if size := len(new(compressor).compress(page, Irregular, nil)); size > len(page)/20 {
		t.Errorf("%d bytes became %d", len(page), size)
	}
}
