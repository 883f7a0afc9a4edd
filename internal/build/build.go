// Package build names the running build.
package build

import "runtime/debug"

// version is set by the linker for releases.
var version string

// Version returns the release's name, or else what the Go toolchain recorded of the source.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}
