// Command corpus-reconcile is corpus's loop. `corpus up` starts it detached.
package main

import (
	"os"

	"corpus/internal/cli"
	"corpus/internal/metrics"
)

func main() { os.Exit(cli.LoopMain(metrics.Handler)) }
