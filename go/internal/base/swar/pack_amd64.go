package swar

// unpackPlan turns the bytes of 32 values into one byte each. Each half of a vector takes 16 values, in two rounds.
// A round gathers the two bytes that hold each value, multiplies to raise it to their top, and shifts it down.
type unpackPlan struct {
	gather     [2][32]uint8
	raise      [2][16]uint16
	lower      [2]uint64
	secondHalf uint64 // where the upper half's bytes start
	stride     uint64
}

var unpackPlans = func() (plans [orders][9]unpackPlan) {
	for order := range orders {
		for width := 1; width <= 8; width++ {
			plans[order][width] = planUnpack(order, width)
		}
	}
	return plans
}()

func planUnpack(order Order, width int) unpackPlan {
	const none = 0x80 // gathers a zero
	plan := unpackPlan{stride: uint64(4 * width)}
	plan.lower[0] = uint64(16 - width)
	plan.secondHalf = uint64(2 * width / 4 * 4) // at a whole word
	for value := range 32 {
		half, round, place := value/16, value%16/8, value%8
		bit := value*width - half*8*int(plan.secondHalf)
		source := func(offset int) uint8 {
			if order == TopFirstInWords {
				offset ^= 3
			}
			if offset >= 16 {
				return none
			}
			return uint8(offset)
		}
		pair := plan.gather[round][16*half+2*place:]
		raise := bit % 8
		pair[0], pair[1] = source(bit/8+1), source(bit/8)
		if order == lowFirst {
			raise = 16 - width - bit%8
			pair[0], pair[1] = pair[1], pair[0]
		}
		plan.raise[round][8*half+place] = 1 << raise
	}
	return plan
}

func unpackVectors(out, data []byte, width int, order Order) (values int) {
	const readBeyond = 16
	blocks := min(len(out)/32, (len(data)-readBeyond)/(4*width))
	if !useVectors || blocks <= 0 {
		return 0
	}
	unpackAVX2(&out[0], &data[0], blocks, &unpackPlans[order][width])
	return 32 * blocks
}

//go:noescape
func unpackAVX2(out, data *byte, blocks int, plan *unpackPlan)

// packPlan joins neighbouring values by multiplying and adding, in pairs and then in fours, and gathers the result.
type packPlan struct {
	pairs, fours uint32 // the factors
	gather       [16]uint8
	halfSize     uint64 // the bytes that half a vector gives
}

var packPlans = [9]*packPlan{
	2: {pairs: 0x04_01_04_01, fours: 0x0010_0001, gather: [16]uint8{0, 4, 8, 12}, halfSize: 4},
	4: {pairs: 0x10_01_10_01, fours: 0x0100_0001, gather: [16]uint8{0, 1, 4, 5, 8, 9, 12, 13}, halfSize: 8},
}

// packVectors overwrites up to 4 bytes past the values.
func packVectors(out, values []byte, width int) (done int) {
	done = wholeVectors(len(values), vectorBytes)
	if done == 0 || packPlans[width] == nil {
		return 0
	}
	_ = out[done/8*width+3]
	packAVX2(&out[0], &values[0], done, packPlans[width])
	return done
}

//go:noescape
func packAVX2(out, values *byte, n int, plan *packPlan)
