package swar

const intsToAVector = vectorBytes / 4

func stepsVectors(out, values []int32, extremes *[2]int32) (done int) {
	done = wholeVectors(len(out), intsToAVector)
	if done > 0 {
		_ = values[done]
		stepsAVX2(&out[0], &values[0], done, extremes)
	}
	return done
}

//go:noescape
func stepsAVX2(out, values *int32, n int, extremes *[2]int32)

func excessVectors(out []uint8, values []int32, least int32) (done int) {
	done = wholeVectors(len(values), 2*intsToAVector)
	if done > 0 {
		_ = out[done-1]
		excessAVX2(&out[0], &values[0], done, least)
	}
	return done
}

//go:noescape
func excessAVX2(out *uint8, values *int32, n int, least int32)

func addUpVectors(out []int32, excess []uint8, before, least int32) (done int) {
	done = wholeVectors(len(out), intsToAVector)
	if done > 0 {
		_ = excess[done-1]
		addUpAVX2(&out[0], &excess[0], done, before, least)
	}
	return done
}

//go:noescape
func addUpAVX2(out *int32, excess *uint8, n int, before, least int32)
