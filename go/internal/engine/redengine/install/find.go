// Package install finds RedEngine on this machine, and fetches it when asked.
package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"rxdb/go/internal/base/fault"
)

// Folder is where Install puts the engine.
func Folder() (string, error) {
	if home := Home(); home != "" {
		return filepath.Join(home, "redengine"), nil
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "rxdb", "redengine"), err
}

// Find returns the engine's library: the one named (a file, or a folder that holds it), or else
// the installed one or that of the R package redatamx. The caller reads RXDB_REDENGINE.
func Find(ctx context.Context, named string) (string, error) {
	if named != "" {
		return findNamed(named)
	}
	if folder, err := Folder(); err == nil {
		if library := newestIn(folder); library != "" {
			return filepath.Abs(library)
		}
	}
	if library := newestIn(folderInR(ctx)); library != "" {
		return library, nil
	}
	return "", fault.New(fault.IncompatibleRuntime,
		"RedEngine is needed to read this database, and is not installed. Run: rxdb engine install\n"+
			"If you have it already, set RXDB_REDENGINE to the library or its folder")
}

// findNamed never falls back on another engine than the one that the user chose.
func findNamed(path string) (string, error) {
	library := path
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		library = newestIn(path)
	}
	if library == "" {
		return "", fault.New(fault.IncompatibleRuntime, "there is no RedEngine library at %s; "+
			"correct `redengine` or RXDB_REDENGINE, or unset it and run: rxdb engine install", path)
	}
	return filepath.Abs(library)
}

func folderInR(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	const script = "cat(system.file('redengine', package='redatamx'))"
	ask := exec.CommandContext(ctx, "Rscript", "--no-init-file", "-e", script)
	ask.WaitDelay = time.Second
	folder, _ := ask.Output()
	return strings.TrimSpace(string(folder))
}

var (
	libraryName = regexp.MustCompile(`(?i)^(lib)?redengine[-\w.]*\.(so|dylib|dll)$`)
	digits      = regexp.MustCompile(`\d+`)
)

func isLibrary(name string) bool {
	extension := map[string]string{"darwin": ".dylib", "windows": ".dll"}[runtime.GOOS]
	if extension == "" {
		extension = ".so"
	}
	return libraryName.MatchString(name) && strings.EqualFold(filepath.Ext(name), extension)
}

// newestIn returns the folder's library with the highest version in its name, or "".
func newestIn(folder string) (newest string) {
	entries, _ := os.ReadDir(folder)
	var highest []int
	for _, entry := range entries {
		version := numbersIn(entry.Name())
		if isLibrary(entry.Name()) && slices.Compare(version, highest) >= 0 {
			newest = filepath.Join(folder, entry.Name())
			highest = version
		}
	}
	return newest
}

func numbersIn(name string) (numbers []int) {
	for _, part := range digits.FindAllString(name, -1) {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}
