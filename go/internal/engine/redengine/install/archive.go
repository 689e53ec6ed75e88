package install

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/klauspost/compress/zip"

	"rxdb/go/internal/engine/unzip"
)

const (
	sizeLimit    = 2 << 30
	licenceLimit = 64 << 10
)

var errTooLarge = errors.New("it is far larger than any RedEngine")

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
	body := &io.LimitedReader{R: response.Body, N: sizeLimit}
	err = unzip.Target{Path: to, Mode: 0o600}.Write(ctx, body)
	if body.N == 0 {
		return errTooLarge
	}
	return err
}

// unpack writes the archive's library into a folder. It uses only the base name, so nothing can land outside.
func unpack(ctx context.Context, archive, folder string) (library, licence string, err error) {
	entries, err := zip.OpenReader(archive)
	if err != nil {
		return "", "", err
	}
	defer entries.Close()
	for _, entry := range entries.File {
		name := path.Base(unzip.Name(entry))
		switch {
		case !entry.Mode().IsRegular():
		case licence == "" && strings.HasPrefix(strings.ToLower(name), "licen"):
			licence, err = readLicence(entry)
		case library == "" && isLibrary(name):
			library = filepath.Join(folder, name)
			err = saveLibrary(ctx, entry, library)
		}
		if err != nil {
			return "", "", err
		}
	}
	if library == "" {
		return "", "", errors.New("the archive holds no RedEngine library for " + runtime.GOOS)
	}
	return library, licence, nil
}

// saveLibrary can trust the declared size, since reading beyond it fails.
func saveLibrary(ctx context.Context, entry *zip.File, to string) error {
	if entry.UncompressedSize64 >= sizeLimit {
		return errTooLarge
	}
	return unzip.Target{Path: to, Mode: 0o755, Sync: true}.Unpack(ctx, entry)
}

func readLicence(entry *zip.File) (string, error) {
	content, err := entry.Open()
	if err != nil {
		return "", err
	}
	text, _ := io.ReadAll(io.LimitReader(content, licenceLimit))
	return strings.ToValidUTF8(string(text), "?"), content.Close()
}
