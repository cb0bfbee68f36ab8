package project

import "runtime/debug"

// release is set by the linker for an archive.
var release string

// Version returns the archive's version, or else the one that the Go toolchain stamped.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
