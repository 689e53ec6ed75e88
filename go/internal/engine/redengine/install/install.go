package install

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
)

const (
	// vendorVersion is the newest build whose address is known.
	vendorVersion = "1.2.1-final"
	sizeLimit     = 2 << 30
	licenceLimit  = 64 << 10
	// terms are shown whether or not the archive holds a licence.
	terms = "RedEngine is CELADE's software and no part of rxdb. Its licence allows use and redistribution, and forbids modification and reverse engineering."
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
	return fmt.Sprintf("https://redatam-core.s3.us-west-2.amazonaws.com/core-dev/%s/redatamx-core-%[1]s-%s.zip", platform, vendorVersion)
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
			return nil, fault.Wrap(fault.IncompatibleRuntime, err, "cannot download %s (an archive fetched by other means can be installed with `rxdb engine install --from`)", result.Source)
		}
	}
	if result.SHA256, err = durable.HashFile(ctx, archive); err != nil {
		return nil, fault.Wrap(fault.Usage, err, "cannot read the archive")
	}
	if result.Verified && !strings.EqualFold(strings.TrimSpace(request.SHA256), result.SHA256) {
		return nil, fault.New(fault.IncompatibleRuntime, "%s has SHA-256 %s and not %s; nothing was installed", result.Source, result.SHA256, request.SHA256)
	}
	library, licence, err := unpack(archive, work)
	if err != nil {
		return nil, fault.New(fault.IncompatibleRuntime, "cannot install from %s: %w", result.Source, err)
	}
	if result.Version, err = load(library); err != nil {
		return nil, err
	}
	result.Licence, result.Library = strings.TrimSpace(terms+"\n\n"+licence), filepath.Join(folder, filepath.Base(library))
	return result, fault.Wrap(fault.Output, replace(library, result.Library), "cannot install RedEngine in %s", folder)
}

func prepareFolders() (folder, work string, err error) {
	if folder, err = Folder(); err == nil {
		err = os.MkdirAll(folder, 0o755)
	}
	if err == nil {
		work, err = os.MkdirTemp(folder, "incoming-")
	}
	return folder, work, err
}

func download(ctx context.Context, url, to string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("the server answered " + response.Status)
	}
	return save(response.Body, to)
}

func save(content io.Reader, to string) error {
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.LimitReader(content, sizeLimit))
	if size == sizeLimit {
		err = errors.New("it is far larger than any RedEngine")
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// unpack uses only base names, so no entry can land outside the folder.
func unpack(archive, folder string) (library, licence string, err error) {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return "", "", err
	}
	defer entries.Close()
	for _, entry := range entries.File {
		name := path.Base(strings.ReplaceAll(entry.Name, `\`, "/"))
		isLicence := strings.HasPrefix(strings.ToLower(name), "licen") && licence == ""
		if !entry.Mode().IsRegular() || !isLicence && (!isLibrary(name) || library != "") {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return "", "", err
		}
		if isLicence {
			text, _ := io.ReadAll(io.LimitReader(content, licenceLimit))
			licence = strings.ToValidUTF8(string(text), "?")
		} else {
			library = filepath.Join(folder, name)
			err = save(content, library)
		}
		if err := errors.Join(err, content.Close()); err != nil {
			return "", "", err
		}
	}
	if library == "" {
		return "", "", errors.New("the archive holds no RedEngine library for " + runtime.GOOS)
	}
	return library, licence, nil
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
