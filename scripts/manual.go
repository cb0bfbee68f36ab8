//go:build tools

// Command manual writes corpus's man pages into the folder that it is given.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"corpus/internal/cli"
)

func main() {
	root := cli.Root()
	root.DisableAutoGenTag = true
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "corpus", Manual: "corpus manual"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
