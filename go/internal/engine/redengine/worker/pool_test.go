package worker

import "testing"

func TestDefaultSizeRespectsMemory(t *testing.T) {
	for _, c := range []struct{ cores, gigabytes, want int }{{16, 8, 3}, {4, 64, 4}, {8, 1, 1}, {8, 0, 1}} {
		if got := sizeFor(c.cores, int64(c.gigabytes)<<30); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}
