// Package squads holds the squads that come with corpus.
package squads

import "embed"

// FS has a folder for each.
//
//go:embed review evolution-lab
var FS embed.FS
