package validate

import "rxdb/go/internal/model/column"

// These loops run for every row of a nation, on data too irregular for the CPU to predict. So they gather
// differences with "or" in place of branching. Each has a plain twin in the test.

// onesIfNegative has every bit set for a negative number, and none for any other.
func onesIfNegative(x int64) int64 { return x >> 63 }

// countsUp reports whether each number is one more than the one before.
func countsUp(seq []int64) bool {
	var wrong int64
	for i := 1; i < len(seq); i++ {
		wrong |= seq[i] - (seq[i-1] + 1)
	}
	return wrong == 0
}

// positionsFollow reports whether parents never go back, and each position
// after the first is 1 under a new parent and one more under the same.
func positionsFollow(parentSeq, pos []int64) bool {
	var wrong int64
	for i := 1; i < len(parentSeq); i++ {
		step := parentSeq[i] - parentSeq[i-1]
		sameParent := onesIfNegative(step - 1)
		due := pos[i-1]&sameParent + 1
		wrong |= onesIfNegative(step)
		wrong |= pos[i] - due
	}
	return wrong == 0
}

// neverFalls reports whether no number is less than the one before.
func neverFalls(seq []int64) bool {
	var steps int64
	for i := 1; i < len(seq); i++ {
		steps |= seq[i] - seq[i-1]
	}
	return steps >= 0
}

// agreeAt reports whether each of ours equals the element of theirs that its place names, counting from first.
func agreeAt(ours, places, theirs []int64, first int64) bool {
	var wrong int64
	for i, place := range places[:len(ours)] {
		wrong |= ours[i] ^ theirs[place-first]
	}
	return wrong == 0
}

// nullsMatchStates reports whether the rows that an Arrow bitmap marks valid are just those whose state is valid,
// and the others missing or not applicable. An empty bitmap marks every row.
func nullsMatchStates(validity []byte, offset int, states []uint8) bool {
	var wrong uint8
	for row, state := range states {
		valid := uint8(1)
		if len(validity) > 0 {
			bit := offset + row
			valid = validity[bit/8] >> (bit % 8) & 1
		}
		missing, notApplicable := state&1, state>>1
		wrong |= (valid + missing + notApplicable) ^ 1 // exactly one of the three
	}
	return wrong == 0
}

// fitSmall gives each row its entry in column.SmallEntries. It fails if a valid value has none.
func fitSmall(entries []uint8, ints []int32, states []uint8) bool {
	var largest uint32
	for row, state := range states {
		ifValid := uint32(onesIfNegative(int64(state) - 1))
		value := uint32(ints[row]) & ifValid
		nullEntry := column.SmallCodes - 1 + uint32(state)
		entries[row] = uint8(value | nullEntry&^ifValid)
		largest = max(largest, value)
	}
	return largest < column.SmallCodes
}
