package install

import (
	"fmt"
	"regexp"
	"strings"

	"rxdb/go/internal/base/fault"
)

const (
	// The builds on which the record programs have been seen to run. The older needs older system libraries.
	newerBuild = "1.3.0"
	olderBuild = "1.1.0"
	// formerDefault is the build whose hash users have pinned without naming a version.
	formerDefault = "1.2.1"

	vendorFolder = "https://redatam-core.s3.us-west-2.amazonaws.com/core-dev"
)

var (
	versionForm   = regexp.MustCompile(`^\d{1,3}\.\d{1,3}\.\d{1,3}(-[a-z0-9]{1,16})?$`)
	versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

// Advice names a build to try other than the current one, which is as the engine reports it, or "".
func Advice(current string) string {
	other := olderBuild
	if versionNumber.FindString(current) == olderBuild {
		other = newerBuild
	}
	return fmt.Sprintf("try build %s, with `rxdb engine install --version %s`", other, other)
}

// versions lists the vendor's builds that may answer a request, in the order in which to try them.
func (r Request) versions() ([]string, error) {
	if r.Version == nil && r.SHA256 != "" {
		return []string{newerBuild, olderBuild, formerDefault}, nil
	}
	if r.Version == nil {
		return []string{newerBuild, olderBuild}, nil
	}
	version := strings.ToLower(strings.TrimSpace(*r.Version))
	if !versionForm.MatchString(version) {
		return nil, fault.New(fault.Usage, "`version` takes a version of RedEngine, such as %s or %s-final, not %q",
			newerBuild, olderBuild, *r.Version)
	}
	return []string{version}, nil
}

// archiveURL is the address of a build's archive for a platform, in a folder laid out as the vendor's.
func archiveURL(folder, version, goos, goarch string) string {
	platform := map[string]string{"linux": "linux", "darwin": "macos", "windows": "windows-gcc"}[goos]
	if goarch != "amd64" && goos != "windows" {
		platform += "-arm64"
	}
	if !strings.Contains(version, "-") {
		version += "-final"
	}
	return fmt.Sprintf("%s/%s/redatamx-core-%s-%s.zip", folder, platform, platform, version)
}
