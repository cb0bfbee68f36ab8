// Command corpus-reconcile is corpus's loop. `corpus up` starts it detached.
package main

import (
	"os"

	"corpus/internal/cli"
)

func main() { os.Exit(cli.LoopMain()) }
