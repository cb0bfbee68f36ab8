package project

import "runtime/debug"

// Version returns the version that the Go toolchain stamped into this binary.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
