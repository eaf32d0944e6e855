// Package state owns the folder that a cluster lives in: its lock, format, port and credentials.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// format is the version of the folder's layout. Later releases must open every earlier one.
const format = 1

const recordFile = "state.json"

// plain matches a path that survives being put in a URL and in a list of URLs.
var plain = regexp.MustCompile(`^[\w/.-]+$`)

// record is the content of state.json.
type record struct {
	Format int `json:"format"`
	// Port is where the API server last listened. Taking it again keeps old clients working.
	Port int `json:"port,omitempty"`
}

// Dir is a state folder that this process has locked.
type Dir struct {
	path      string
	temporary bool
	sockets   string // a temporary folder, if path is too long for a socket
	lock      *os.File
	record    record
}

// Open locks the folder at path, making it if needed. An empty path gives a temporary folder,
// which Close removes.
func Open(path string) (*Dir, error) {
	d := &Dir{temporary: path == "", record: record{Format: format}}
	var err error
	if d.temporary {
		path, err = os.MkdirTemp("", "settle-")
	} else {
		err = os.MkdirAll(path, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("making the state folder: %w", err)
	}
	if d.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	// The kernel drops this lock when the process dies, however it dies.
	if d.lock, err = os.Open(d.path); err != nil {
		return nil, err
	}
	err = syscall.Flock(int(d.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("%s is in use by another cluster: stop that one, or choose another folder", d.path)
	}
	if err == nil {
		err = d.load()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) load() error {
	data, err := os.ReadFile(d.File(recordFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		for _, name := range []string{"kubeconfig", "etcd", "pki", "cluster.log"} {
			if _, err := os.Lstat(d.File(name)); err == nil {
				return fmt.Errorf("%s is not a state folder, and its %s would be overwritten: choose an empty folder", d.path, name)
			}
		}
		if err := d.save(); err != nil {
			return err
		}
	case err != nil:
		return err
	default:
		d.record = record{}
		if err := json.Unmarshal(data, &d.record); err != nil || d.record.Format < 1 {
			return fmt.Errorf("%s is damaged or is not Settle's: choose an empty folder", d.File(recordFile))
		}
		if d.record.Format > format {
			return fmt.Errorf("%s has format %d and this release reads up to %d: upgrade Settle, or choose another folder", d.path, d.record.Format, format)
		}
	}
	for _, name := range []string{"etcd", "pki"} {
		// Chmod repairs a folder that was copied without its modes.
		if err := errors.Join(os.MkdirAll(d.File(name), 0o700), os.Chmod(d.File(name), 0o700)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dir) save() error {
	data, err := json.Marshal(d.record)
	if err != nil {
		return err
	}
	return writeFile(d.File(recordFile), append(data, '\n'))
}

// File returns the absolute path of a file in the folder.
func (d *Dir) File(name string) string { return filepath.Join(d.path, name) }

// Kubeconfig returns the path of the administrator's kubeconfig.
func (d *Dir) Kubeconfig() string { return d.File("kubeconfig") }

// Temporary reports whether the folder goes away with the process.
func (d *Dir) Temporary() bool { return d.temporary }

// Listen opens the API server's loopback port: the one from the last run if that is free.
func (d *Dir) Listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(d.record.Port)))
	if err != nil {
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return nil, err
		}
	}
	d.record.Port = listener.Addr().(*net.TCPAddr).Port
	return listener, d.save()
}

// EtcdSocket returns a path for etcd's socket that no other user can reach.
func (d *Dir) EtcdSocket() (string, error) {
	const maxSocketPath = 100 // sun_path holds 104 bytes on macOS
	path := d.File("etcd/socket")
	if len(path) <= maxSocketPath && plain.MatchString(path) {
		return path, nil
	}
	var err error
	d.sockets, err = os.MkdirTemp("/tmp", "settle-")
	return filepath.Join(d.sockets, "socket"), err
}

// Close releases the folder, and removes it if it is temporary.
func (d *Dir) Close() {
	if d.sockets != "" {
		_ = os.RemoveAll(d.sockets)
	}
	if d.temporary && os.RemoveAll(d.path) != nil {
		_ = os.RemoveAll(d.path) // etcd still runs, and may have made a file meanwhile
	}
	_ = d.lock.Close()
}

// writeFile replaces a file in one step, readable by its owner alone.
func writeFile(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
