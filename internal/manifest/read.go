package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Reader reads the paths given to -f. The zero value reads files and folders.
type Reader struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Skipped is told of what a folder holds that is not a manifest, such as a Helm chart.
	Skipped func(path, why string)
	// Warned is told of what is read but may be a mistake, such as a repeated key.
	Warned func(message string)
}

// Read returns the objects in order. A folder stands for the .yaml, .yml and .json files in and below
// it, apart from hidden ones. A file that is named twice is read once. The error joins the first
// [*Error] of each faulty file.
func (r Reader) Read(paths ...string) ([]Object, error) {
	var objects []Object
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := r.Files(path)
		errs = append(errs, err)
		for _, file := range files {
			id, _ := filepath.Abs(file)
			if seen[id] {
				continue
			}
			seen[id] = true
			found, err := r.readFile(file, file != path)
			objects, errs = append(objects, found...), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
}

// Files returns the files that a path stands for.
func (r Reader) Files(path string) ([]string, error) {
	if path == "-" {
		return []string{path}, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.Contains(path, "://"):
		return nil, &Error{File: path, Message: "URLs are not read: download the file, or pipe it to -f -"}
	case err != nil:
		return nil, fileError(path, err)
	case !info.IsDir():
		return []string{path}, nil
	}

	var files []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(path, name)
		if err != nil {
			return fileError(file, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if hidden || entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			if _, err := os.Stat(filepath.Join(file, "Chart.yaml")); err == nil {
				r.skip(file, "it is a Helm chart; pipe `helm template` to -f -")
				return fs.SkipDir
			}
		} else if !hidden && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			files = append(files, file)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = &Error{File: path, Message: "the folder holds no .yaml, .yml or .json manifest"}
	}
	return files, err
}

func (r Reader) readFile(path string, inFolder bool) ([]Object, error) {
	source, name := r.Stdin, "<stdin>"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, fileError(path, err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
			return nil, tooLarge(path)
		}
		source, name = file, path
	} else if source == nil {
		return nil, &Error{File: name, Message: "standard input cannot be read here: name a file"}
	}
	data, err := io.ReadAll(io.LimitReader(source, MaxFileSize+1))
	if err != nil {
		return nil, fileError(name, err)
	}
	objects, err := Parse(name, data)
	if other := (*notManifest)(nil); inFolder && errors.As(err, &other) {
		r.skip(path, other.err.Message)
		return nil, nil
	}
	for _, o := range objects {
		for _, warning := range o.warnings {
			if r.Warned != nil {
				r.Warned(warning.Error())
			}
		}
	}
	return objects, err
}

func (r Reader) skip(path, why string) {
	if r.Skipped != nil {
		r.Skipped(path, why)
	}
}

func fileError(path string, err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return &Error{File: path, Message: err.Error()}
}
