package worker

import "testing"

func TestDefaultSizeRespectsMemory(t *testing.T) {
	for _, c := range []struct{ cores, gigabytes, want int }{
		{cores: 16, gigabytes: 8, want: 3},
		{cores: 4, gigabytes: 64, want: 4},
		{cores: 8, gigabytes: 1, want: 1},
		{cores: 8, gigabytes: 0, want: 1},
	} {
		if got := sizeFor(c.cores, int64(c.gigabytes)<<30); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}
