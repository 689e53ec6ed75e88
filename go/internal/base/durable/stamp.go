package durable

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// Stamp changes whenever a file does.
type Stamp struct {
	Size              int64
	modified, changed int64
}

// StampOf records the present state of a regular file, which messages call name.
func StampOf(path, name string) (Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}, fmt.Errorf("cannot read %s: %w", name, err)
	}
	if !info.Mode().IsRegular() {
		return Stamp{}, fmt.Errorf("%s is not a regular file", path)
	}
	return Stamp{Size: info.Size(), modified: info.ModTime().UnixNano(), changed: changeTime(path)}, nil
}

// HashFile returns a file's SHA-256 in hexadecimal.
func HashFile(ctx context.Context, path string) (string, error) {
	const betweenLooksAtContext = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	digest := sha256.New()
	buffer := make([]byte, 64<<10)
	for ctx.Err() == nil {
		n, err := io.CopyBuffer(digest, io.LimitReader(file, betweenLooksAtContext), buffer)
		if n == 0 || err != nil {
			return hex.EncodeToString(digest.Sum(nil)), err
		}
	}
	return "", ctx.Err()
}
