//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

func start(*exec.Cmd, Options) (*Box, error) { return nil, errors.New("sandboxes need Linux") }
