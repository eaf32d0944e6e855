// Command settle runs a local cluster, and says what is wrong in any cluster and why.
package main

import (
	"os"

	"github.com/settle-k8s/settle/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
