package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"

	json "github.com/goccy/go-json"
)

// Encode is the form of every document. Equal content gives equal bytes.
func Encode(document any) []byte {
	return append(mustEncode(json.MarshalIndent(document, "", " ")), '\n')
}

// HashOf hashes a value's content.
func HashOf(value any) string { return Hash(mustEncode(json.Marshal(value))) }

func mustEncode(data []byte, err error) []byte {
	if err != nil {
		panic(err) // documents hold only plain data
	}
	return data
}

// Hash is SHA-256 in hexadecimal.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxDocumentBytes {
		return nil, fmt.Errorf("it is not a regular file of at most %d bytes", maxDocumentBytes)
	}
	return os.ReadFile(path)
}

// ReadDocument parses one of a dataset's JSON files, and returns its SHA-256.
func ReadDocument(dir, name string, into any) (string, error) {
	data, err := readFile(filepath.Join(dir, name))
	if os.IsNotExist(err) {
		return "", fmt.Errorf("%s is absent", name)
	}
	if err == nil {
		err = parse(data, into)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %v", name, err)
	}
	return Hash(data), nil
}

func parse(data []byte, into any) error {
	if len(data) == 0 {
		return io.ErrUnexpectedEOF
	}
	if own, ok := into.(json.Unmarshaler); ok { // json would first scan the data to find its end
		return own.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, into)
}
