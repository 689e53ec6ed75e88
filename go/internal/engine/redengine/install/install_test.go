package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"

	"rxdb/go/internal/base/fault"
)

func TestArchiveURL(t *testing.T) {
	for _, c := range []struct{ version, system, processor, want string }{
		{"1.3.0", "linux", "amd64", "/core-dev/linux/redatamx-core-linux-1.3.0-final.zip"},
		{"1.1.0-final", "darwin", "arm64", "/core-dev/macos-arm64/redatamx-core-macos-arm64-1.1.0-final.zip"},
		{"1.0.0-rc2", "windows", "amd64", "/core-dev/windows-gcc/redatamx-core-windows-gcc-1.0.0-rc2.zip"},
	} {
		if got := archiveURL(vendorFolder, c.version, c.system, c.processor); !strings.HasSuffix(got, c.want) {
			t.Error(got)
		}
	}
}

func TestAdviceNamesAnotherBuild(t *testing.T) {
	for current, other := range map[string]string{
		"": "1.1.0", "1.3.0-final": "1.1.0", "1.1.0-final": "1.3.0", "1.1.0": "1.3.0", "1.1.01": "1.1.0",
	} {
		want := "try build " + other + ", with `rxdb engine install --version " + other + "`"
		if got := Advice(current); got != want {
			t.Errorf("%q: %s", current, got)
		}
	}
}

// archiveOf makes a build whose library holds only its version.
func archiveOf(version string) []byte {
	extension := map[string]string{"linux": ".so", "darwin": ".dylib", "windows": ".dll"}[runtime.GOOS]
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	library, _ := writer.Create("release/lib/libredengine-" + version + "-final" + extension)
	fmt.Fprint(library, version)
	writer.Close()
	return archive.Bytes()
}

func hashOf(version string) string { return fmt.Sprintf("%x", sha256.Sum256(archiveOf(version))) }

// scenario is a request, what goes wrong, and what should come of it. Lists of versions are separated by spaces.
type scenario struct {
	request                     Request
	absent, unloadable          string
	loadError                   error
	fetched, loaded, passedOver string
	installed                   string
	failure                     fault.Kind
	says                        []string
}

const loaderSays = "version `GLIBC_2.38' not found"

var scenarios = map[string]scenario{
	"the newer loads": {fetched: "1.3.0", loaded: "1.3.0", installed: "1.3.0"},
	"only the older loads": {
		unloadable: "1.3.0", fetched: "1.3.0 1.1.0", loaded: "1.3.0 1.1.0", installed: "1.1.0",
		passedOver: "1.3.0", says: []string{loaderSays},
	},
	"neither loads": {
		unloadable: "1.3.0 1.1.0", fetched: "1.3.0 1.1.0", loaded: "1.3.0 1.1.0",
		failure: fault.IncompatibleRuntime,
		says:    []string{"1.3.0 was passed over: " + loaderSays, "1.1.0 was passed over: " + loaderSays},
	},
	"the first download fails": {
		absent: "1.3.0", fetched: "1.3.0", failure: fault.IncompatibleRuntime, says: []string{"cannot download", "404"},
	},
	"the second download fails": {
		unloadable: "1.3.0", absent: "1.1.0", fetched: "1.3.0 1.1.0", loaded: "1.3.0",
		failure: fault.IncompatibleRuntime, says: []string{loaderSays, "404"},
	},
	"interrupted": {
		unloadable: "1.3.0", loadError: context.Canceled, fetched: "1.3.0", loaded: "1.3.0", failure: fault.Cancelled,
	},
	"a named build": {
		request: Request{Version: new(" 1.2.0-FINAL")}, fetched: "1.2.0", loaded: "1.2.0", installed: "1.2.0",
	},
	"a named build has no fallback": {
		request: Request{Version: new("1.3.0")}, unloadable: "1.3.0", fetched: "1.3.0", loaded: "1.3.0",
		failure: fault.IncompatibleRuntime, says: []string{loaderSays},
	},
	"a named build with another's hash": {
		request: Request{Version: new("1.3.0"), SHA256: hashOf("1.1.0")}, fetched: "1.3.0",
		failure: fault.IncompatibleRuntime, says: []string{hashOf("1.3.0")},
	},
	"a hash chooses its build": {
		request: Request{SHA256: hashOf("1.1.0")}, fetched: "1.3.0 1.1.0", loaded: "1.1.0", installed: "1.1.0",
		passedOver: "1.3.0", says: []string{hashOf("1.3.0")},
	},
	"a hash of the former default": {
		request: Request{SHA256: hashOf("1.2.1")}, fetched: "1.3.0 1.1.0 1.2.1", loaded: "1.2.1", installed: "1.2.1",
		passedOver: "1.3.0 1.1.0",
	},
	"a pinned build has no fallback": {
		request: Request{SHA256: hashOf("1.3.0")}, unloadable: "1.3.0", fetched: "1.3.0", loaded: "1.3.0",
		failure: fault.IncompatibleRuntime, says: []string{loaderSays},
	},
	"a hash of nothing": {
		request: Request{SHA256: hashOf("other")}, fetched: "1.3.0 1.1.0 1.2.1", failure: fault.IncompatibleRuntime,
	},
	"a version and an archive": {request: Request{Version: new("1.1.0"), From: "engine.zip"}, failure: fault.Usage},
}

func TestWhichBuildIsInstalled(t *testing.T) {
	for name, s := range scenarios {
		t.Run(name, s.check)
	}
}

func TestABadVersionReachesNoAddress(t *testing.T) {
	for _, version := range []string{"", "1.3", "latest", "../1.3.0", "1.3.0/x", "1.3.0?x", "1.3.0-a.b", "1.3.0\nx"} {
		scenario{request: Request{Version: &version}, failure: fault.Usage, says: []string{"such as 1.3.0"}}.check(t)
	}
}

func (s scenario) check(t *testing.T) {
	home := t.TempDir()
	t.Setenv("RXDB_HOME", home)
	var fetched, loaded, passedOver, installed []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		version := versionNumber.FindString(r.URL.Path)
		fetched = append(fetched, version)
		if version == s.absent || !strings.HasSuffix(r.URL.Path, version+"-final.zip") {
			w.WriteHeader(http.StatusNotFound)
		}
		w.Write(archiveOf(version))
	}))
	load := func(library string) (string, error) {
		content, err := os.ReadFile(library)
		loaded = append(loaded, string(content))
		if slices.Contains(strings.Fields(s.unloadable), string(content)) {
			err = cmp.Or(s.loadError, fault.New(fault.IncompatibleRuntime, "%s\nsome advice", loaderSays))
		}
		return string(content), err
	}
	result, err := installer{Request: s.request, vendor: server.URL, load: load}.run(t.Context())
	server.Close()

	said := fmt.Sprint(result, err)
	if (err != nil) != (s.failure != "") || (err != nil && fault.KindOf(err) != s.failure) {
		t.Fatalf("want the failure %q, got %s", s.failure, said)
	}
	for _, words := range s.says {
		if !strings.Contains(said, words) {
			t.Errorf("%q is not in %s", words, said)
		}
	}
	if err == nil {
		for _, build := range result.PassedOver {
			passedOver = append(passedOver, build.Version)
		}
	}
	left, _ := os.ReadDir(filepath.Join(home, "redengine"))
	for _, entry := range left {
		installed = append(installed, cmp.Or(versionNumber.FindString(entry.Name()), entry.Name()))
	}
	got := fmt.Sprint(fetched, loaded, passedOver, installed)
	if want := fmt.Sprintf("[%s] [%s] [%s] [%s]", s.fetched, s.loaded, s.passedOver, s.installed); got != want {
		t.Errorf("fetched, loaded, passed over and installed %s, want %s", got, want)
	}
}
