package install

import (
	"strings"
	"testing"
)

func TestVendorURL(t *testing.T) {
	for _, c := range []struct{ system, processor, want string }{
		{"linux", "amd64", "/core-dev/linux/redatamx-core-linux-1.2.1-final.zip"},
		{"darwin", "arm64", "/core-dev/macos-arm64/redatamx-core-macos-arm64-1.2.1-final.zip"},
		{"windows", "amd64", "/core-dev/windows-gcc/redatamx-core-windows-gcc-1.2.1-final.zip"},
	} {
		if got := VendorURL(c.system, c.processor); !strings.HasSuffix(got, c.want) {
			t.Error(got)
		}
	}
}
