package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

const (
	// vendorVersion is the newest build whose address is known.
	vendorVersion = "1.2.1-final"
	// terms are shown whether or not the archive holds a licence.
	terms = "RedEngine is CELADE's software and no part of rxdb. " +
		"Its licence allows use and redistribution, and forbids modification and reverse engineering."
)

// Request says what to install.
type Request struct {
	// From is a ZIP file or an http(s) URL. The default is the vendor's archive.
	From string `json:"source"`
	// SHA256 is the hash that the archive must have, if it is known.
	SHA256 string `json:"sha256"`
}

// Result says what was installed.
type Result struct {
	Source   string `json:"source"`
	SHA256   string `json:"sha256"`
	Verified bool   `json:"verified"`
	Library  string `json:"library"`
	Version  string `json:"redengine_version"`
	Licence  string `json:"licence"`
}

// VendorURL is the address of the vendor's archive for a platform.
func VendorURL(goos, goarch string) string {
	platform := map[string]string{"linux": "linux", "darwin": "macos", "windows": "windows-gcc"}[goos]
	if goarch != "amd64" && goos != "windows" {
		platform += "-arm64"
	}
	const builds = "https://redatam-core.s3.us-west-2.amazonaws.com/core-dev"
	return fmt.Sprintf("%s/%s/redatamx-core-%s-%s.zip", builds, platform, platform, vendorVersion)
}

// Install copies the library out of an archive. It replaces the installed one only
// after load, which returns the engine's version, has succeeded with the new one.
func Install(ctx context.Context, request Request, load func(library string) (string, error)) (*Result, error) {
	result := &Result{Source: request.From, Verified: request.SHA256 != ""}
	if result.Source == "" {
		result.Source = VendorURL(runtime.GOOS, runtime.GOARCH)
	}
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
	if result.Verified && !strings.EqualFold(strings.TrimSpace(request.SHA256), result.SHA256) {
		return nil, fault.New(fault.IncompatibleRuntime, "%s has SHA-256 %s and not %s; nothing was installed",
			result.Source, result.SHA256, request.SHA256)
	}
	library, licence, err := unpack(ctx, archive, work)
	if err != nil {
		return nil, fault.New(fault.IncompatibleRuntime, "cannot install from %s: %w", result.Source, err)
	}
	if result.Version, err = load(library); err != nil {
		return nil, err
	}
	result.Licence = strings.TrimSpace(terms + "\n\n" + licence)
	result.Library = filepath.Join(folder, filepath.Base(library))
	err = replace(library, result.Library)
	return result, fault.Wrap(fault.Output, err, "cannot install RedEngine in %s", folder)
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
