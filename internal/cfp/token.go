package cfp

import (
	"fmt"
	"os"
	"strings"
)

// ReadToken returns the bearer token in a file. Client and server call it for every
// request, so that a mounted Secret can be rotated with no restart.
func ReadToken(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading the CFP token: %w", err)
	}
	token := strings.TrimSpace(string(data))
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("the token file %s must hold one line of printable ASCII with no spaces", path)
	}
	return token, nil
}
