package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// oldRoot holds the machine's file system while the sandbox's is built.
const oldRoot = "/.settle-old-root"

// mountAll moves the process to a new root that looks like the old one, and adds the mounts.
func mountAll(mounts map[string]string) error {
	if len(mounts) == 0 {
		return nil
	}
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	sources := map[string]string{}
	for point, source := range mounts {
		if !filepath.IsAbs(point) || resolve(point) == "/" {
			return fmt.Errorf("the mount point %q must be an absolute path other than /", point)
		}
		if !filepath.IsAbs(source) {
			source = filepath.Join(workDir, source)
		}
		if sources[resolve(point)], err = filepath.EvalSymlinks(source); err != nil {
			return fmt.Errorf("mounting %s: %w", point, err)
		}
	}
	private := privateDevices{}
	if err := private.replaceRoot(); err != nil {
		return fmt.Errorf("building a root folder: %w", err)
	}
	// The order puts a mount before those inside it. It may bring new links, so each path is resolved again.
	for _, point := range slices.Sorted(maps.Keys(sources)) {
		if err := private.mount(oldRoot+sources[point], resolve(point)); err != nil {
			return fmt.Errorf("mounting %s at %s: %w", sources[point], point, err)
		}
	}
	return errors.Join(unix.Unmount(oldRoot, unix.MNT_DETACH), os.Remove(oldRoot), os.Chdir(workDir))
}

// resolve follows the symbolic links in the part of an absolute path that exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// privateDevices holds the device numbers of the sandbox's own file systems. Files are created only on those.
type privateDevices map[uint64]bool

func device(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Stat_t).Dev) //nolint:unconvert // The type depends on the architecture.
}

func (p privateDevices) mountTmpfs(dir string) error {
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("mounting a tmpfs at %s: %w", dir, err)
	}
	info, err := os.Stat(dir)
	if err == nil {
		p[device(info)] = true
	}
	return err
}

func (p privateDevices) replaceRoot() error {
	// Any folder that exists will do, because the pivot moves the tmpfs away and uncovers the folder again.
	const stage = "/dev"
	if err := p.mountTmpfs(stage); err != nil {
		return err
	}
	if err := os.Mkdir(stage+oldRoot, 0o700); err != nil {
		return err
	}
	if err := unix.PivotRoot(stage, stage+oldRoot); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return mirror(oldRoot, "/")
}

func (p privateDevices) mount(source, point string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if err := p.ensure(point, info.IsDir()); err != nil {
		return err
	}
	return bind(source, point)
}

// ensure makes a folder or a file exist at path. If that needs a change to one of the machine's folders, it first
// covers that folder with a private one that has the same entries.
func (p privateDevices) ensure(path string, isDir bool) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() == isDir {
		return nil
	}
	dir := filepath.Dir(path)
	if err := p.ensure(dir, true); err != nil {
		return err
	}
	covered, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer covered.Close()
	info, err := covered.Stat()
	if err != nil {
		return err
	}
	if !p[device(info)] {
		if err := p.mountTmpfs(dir); err != nil {
			return err
		}
		// The open descriptor still leads to the covered folder.
		if err := mirror(fmt.Sprintf("/proc/self/fd/%d", covered.Fd()), dir); err != nil {
			return err
		}
	}
	// An entry of the wrong type may be in the way. If it stays, create reports that.
	_ = unix.Unmount(path, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
	_ = os.Remove(path)
	return create(path, isDir)
}

// mirror makes each entry of one folder appear in another.
func mirror(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, path := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if entry.Type() == fs.ModeSymlink {
			var target string
			if target, err = os.Readlink(source); err == nil {
				err = os.Symlink(target, path)
			}
		} else if err = create(path, entry.IsDir()); err == nil {
			err = bind(source, path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			_ = os.Remove(path) // The entry has vanished since it was listed.
		} else if err != nil {
			return fmt.Errorf("keeping %s: %w", path, err)
		}
	}
	return nil
}

func create(path string, isDir bool) error {
	if isDir {
		return unix.Mkdir(path, 0o755)
	}
	return unix.Mknod(path, unix.S_IFREG|0o644, 0)
}

func bind(source, point string) error {
	return unix.Mount(source, point, "", unix.MS_BIND|unix.MS_REC, "")
}
