package open

import (
	"bytes"
	"io"
	"io/fs"
	"regexp"
)

// format is a kind of archive, as messages name it.
type format string

const (
	notAnArchive   format = ""
	zipFormat      format = "ZIP"
	rarFormat      format = "RAR"
	sevenZipFormat format = "7z"
)

var (
	signatures = map[string]format{
		"PK\x03\x04":         zipFormat,
		"Rar!\x1a\x07":       rarFormat,
		"7z\xbc\xaf\x27\x1c": sevenZipFormat,
	}
	extensions = map[string]format{".zip": zipFormat, ".rar": rarFormat, ".7z": sevenZipFormat}
	// fileType does not match the ends of names such as "censo v1.2" and "Censo 2010. Base".
	fileType = regexp.MustCompile(`^\.[a-z][a-z0-9]{0,5}$`)
)

// mayNameAnArchive keeps a search out of .xlsx, .docx and the like, which are ZIP files by content.
func mayNameAnArchive(name string) bool {
	return extensions[extension(name)] != notAnArchive || !fileType.MatchString(extension(name))
}

// formatOf goes by a file's first bytes, and then by its name, so that a damaged archive is reported as one.
func formatOf(files fs.FS, name string) format {
	info, err := fs.Stat(files, name)
	if err != nil || !info.Mode().IsRegular() || isDictionary(name) {
		return notAnArchive
	}
	start := firstBytes(files, name)
	for signature, format := range signatures {
		if bytes.HasPrefix(start, []byte(signature)) {
			return format
		}
	}
	return extensions[extension(name)]
}

// firstBytes leaves it to whoever opens the file to say why it cannot be read.
func firstBytes(files fs.FS, name string) []byte {
	file, err := files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 8))
	return start
}
