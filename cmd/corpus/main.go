// Command corpus plans, applies and tends an organisation of AI coding agents.
package main

import (
	"os"

	"corpus/internal/cli"
)

func main() { os.Exit(cli.Main()) }
