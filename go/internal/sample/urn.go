package sample

const (
	urnBits = 12
	urnSize = 1 << urnBits
)

// urn holds each outcome in proportion to its weight, so that a draw is one lookup.
type urn [urnSize]uint32

func newUrn(weights []int) *urn {
	total := 0
	for _, w := range weights {
		total += w
	}
	var u urn
	var slot, cumulative int
	for outcome, w := range weights {
		cumulative += w
		end := cumulative * urnSize / total
		for ; slot < end; slot++ {
			u[slot] = uint32(outcome)
		}
	}
	return &u
}

// answerUrn favours a variable's first values, as census answers do, and holds a few missing ones.
func answerUrn(v variable) *urn {
	weights := make([]int, v.max-v.min+1)
	for rank := range weights {
		weights[rank] = 1_000_000 / ((rank + 1) * (rank + 4))
	}
	u := newUrn(weights)
	for slot := range u {
		u[slot] += v.min
		if slot%64 == 0 {
			u[slot] = v.missing()
		}
	}
	return u
}
