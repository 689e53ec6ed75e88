package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

// terms are shown whether or not the archive holds a licence.
const terms = "RedEngine is CELADE's software and no part of rxdb. " +
	"Its licence allows use and redistribution, and forbids modification and reverse engineering."

// Request says what to install.
type Request struct {
	// From is a ZIP file or an http(s) URL. The default is the vendor's archive.
	From string `json:"source"`
	// Version is the vendor's build to install. The default is the first known build that loads.
	Version *string `json:"version"`
	// SHA256 is the hash that the archive must have, if it is known. Alone, it chooses among the known builds.
	SHA256 string `json:"sha256"`
}

// Result says what was installed.
type Result struct {
	Source     string       `json:"source"`
	SHA256     string       `json:"sha256"`
	Verified   bool         `json:"verified"`
	Library    string       `json:"library"`
	Version    string       `json:"redengine_version"`
	Licence    string       `json:"licence"`
	PassedOver []PassedOver `json:"passed_over"`
}

// PassedOver is a build that was tried and not installed.
type PassedOver struct {
	Version string `json:"version"`
	Reason  string `json:"reason"`
}

// Loader loads a library and returns the engine's version. The first line of its error quotes the system's loader.
type Loader func(library string) (version string, err error)

// Install copies the library out of an archive. It replaces the installed one only after the new one has loaded.
func Install(ctx context.Context, request Request, load Loader) (*Result, error) {
	return installer{Request: request, vendor: vendorFolder, load: load}.run(ctx)
}

type installer struct {
	Request
	vendor string // the address of the folder of builds
	load   Loader
}

// unsuitable is a failure for which another build may be tried.
type unsuitable struct {
	error
	reason string
}

func (u unsuitable) Unwrap() error { return u.error }

func (in installer) run(ctx context.Context) (*Result, error) {
	if in.From != "" && in.Version != nil {
		return nil, fault.New(fault.Usage,
			"`version` chooses among the vendor's archives, so it cannot go with another archive; give only one")
	}
	if in.From != "" {
		return in.fromArchive(ctx, in.From)
	}
	versions, err := in.versions()
	if err != nil {
		return nil, err
	}
	passedOver := []PassedOver{}
	for _, version := range versions {
		result, err := in.fromArchive(ctx, archiveURL(in.vendor, version, runtime.GOOS, runtime.GOARCH))
		if err == nil {
			result.PassedOver = passedOver
			return result, nil
		}
		failure, tryNext := errors.AsType[unsuitable](err)
		if !tryNext || len(versions) == 1 {
			return nil, afterPassingOver(passedOver, err)
		}
		passedOver = append(passedOver, PassedOver{Version: version, Reason: failure.reason})
	}
	const remedy = "Nothing was installed. To try another build, name it with `version`."
	return nil, afterPassingOver(passedOver, fault.New(fault.IncompatibleRuntime, remedy))
}

// afterPassingOver puts before an error what became of the earlier builds.
func afterPassingOver(builds []PassedOver, err error) error {
	for _, build := range slices.Backward(builds) {
		err = fmt.Errorf("build %s was passed over: %s\n%w", build.Version, build.Reason, err)
	}
	return err
}

func (in installer) fromArchive(ctx context.Context, source string) (*Result, error) {
	result := &Result{Source: source, Verified: in.SHA256 != "", PassedOver: []PassedOver{}}
	folder, work, err := prepareFolders()
	if err != nil {
		return nil, fault.New(fault.Output, "cannot install RedEngine: %w; set RXDB_HOME to a writable folder", err)
	}
	defer os.RemoveAll(work)

	archive := result.Source
	if strings.HasPrefix(archive, "http://") || strings.HasPrefix(archive, "https://") {
		archive = filepath.Join(work, "archive.zip")
		if err := download(ctx, result.Source, archive); err != nil {
			return nil, fault.Wrap(fault.IncompatibleRuntime, err, "cannot download %s "+
				"(an archive fetched by other means can be installed with `rxdb engine install --from`)", result.Source)
		}
	}
	if result.SHA256, err = durable.HashFile(ctx, archive); err != nil {
		return nil, fault.Wrap(fault.Usage, err, "cannot read the archive")
	}
	if result.Verified && !strings.EqualFold(strings.TrimSpace(in.SHA256), result.SHA256) {
		mismatch := fmt.Sprintf("%s has SHA-256 %s and not %s", source, result.SHA256, in.SHA256)
		refusal := fault.New(fault.IncompatibleRuntime, "%s; nothing was installed", mismatch)
		return nil, unsuitable{error: refusal, reason: mismatch}
	}
	library, licence, err := unpack(ctx, archive, work)
	if err != nil {
		return nil, fault.New(fault.IncompatibleRuntime, "cannot install from %s: %w", result.Source, err)
	}
	if result.Version, err = in.load(library); err != nil {
		return nil, in.loadFailure(err)
	}
	result.Licence = strings.TrimSpace(terms + "\n\n" + licence)
	result.Library = filepath.Join(folder, filepath.Base(library))
	err = replace(library, result.Library)
	return result, fault.Wrap(fault.Output, err, "cannot install RedEngine in %s", folder)
}

// loadFailure lets another build be tried, unless the hash chose this one or the library is not at fault.
func (in installer) loadFailure(err error) error {
	kind := fault.KindOf(err)
	if in.SHA256 != "" || (kind != fault.IncompatibleRuntime && kind != fault.Engine) {
		return err
	}
	loaderSaid, _, _ := strings.Cut(err.Error(), "\n")
	return unsuitable{error: err, reason: loaderSaid}
}

func prepareFolders() (folder, work string, err error) {
	if folder, err = Folder(); err != nil {
		return "", "", err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", "", err
	}
	work, err = os.MkdirTemp(folder, "incoming-")
	return folder, work, err
}

// replace leaves one library in the folder, so that installing an older build takes effect too.
func replace(library, target string) error {
	if err := os.Rename(library, target); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Dir(target))
	for _, entry := range entries {
		if isLibrary(entry.Name()) && entry.Name() != filepath.Base(target) {
			err = errors.Join(err, os.Remove(filepath.Join(filepath.Dir(target), entry.Name())))
		}
	}
	return err
}
