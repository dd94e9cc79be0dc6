// Package project finds the files of the project that a source file belongs to,
// and turns files into text. It lists names first, and reads only when asked.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrOutside is the error for a path that leaves a confined Disk. It completes
// a sentence that starts with the path.
var ErrOutside = errors.New("is outside the root")

// Disk is the file system as seen from one folder. It keeps nothing between
// calls, so it sees every edit, and it is safe for concurrent use.
type Disk struct {
	// base is the absolute folder, free of links, that paths are relative to.
	base string
	// root is set when nothing outside base may be read.
	root *os.Root
	// alias is base as the caller spelled it, which may be through a link.
	alias string
}

// Open returns the whole file system, with paths relative to dir.
func Open(dir string) (*Disk, error) {
	alias, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	base, err := filepath.EvalSymlinks(alias)
	if err != nil {
		return nil, fmt.Errorf("%s %w", dir, unreadable(err))
	}
	return &Disk{base: base, alias: alias}, nil
}

// Confine returns a Disk that reads nothing outside dir, through links or otherwise.
func Confine(dir string) (*Disk, error) {
	d, err := Open(dir)
	if err != nil {
		return nil, err
	}
	d.root, err = os.OpenRoot(d.base)
	if err != nil {
		return nil, fmt.Errorf("%s %w", dir, unreadable(err))
	}
	return d, nil
}

// Close releases a confined Disk's folder.
func (d *Disk) Close() error {
	if d.root == nil {
		return nil
	}
	return d.root.Close()
}

// File is a file that has not been read yet.
type File struct {
	// Path is relative to the Disk's folder, with forward slashes.
	Path string

	disk *Disk
	abs  string
	// mayBlock is set on a file that the user named, which may be a pipe.
	mayBlock bool
}

// File returns the file that a user named. Unless the Disk is confined it may
// be a pipe, as a shell's <(command) is.
func (d *Disk) File(path string) File {
	file := d.file(d.absolute(path))
	file.mayBlock = d.root == nil
	return file
}

func (d *Disk) file(abs string) File {
	return File{Path: filepath.ToSlash(d.relative(abs)), disk: d, abs: abs}
}

// Read returns the file's text, as Text gives it. Its error does not name the
// file: it completes a sentence that starts with the name.
func (f File) Read() (string, error) {
	flags := os.O_RDONLY
	if !f.mayBlock {
		flags |= syscall.O_NONBLOCK
	}
	file, err := f.disk.open(f.abs, flags)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", unreadable(err)
	}
	if info.IsDir() || !info.Mode().IsRegular() && !f.mayBlock {
		return "", ErrSpecial
	}
	return readText(file, info.Size())
}

// IsFolder reports whether path is a folder, or a link to one.
func (d *Disk) IsFolder(path string) bool {
	info, err := d.stat(d.absolute(path))
	return err == nil && info.IsDir()
}

// absolute gives one spelling to the paths of a file, by resolving its folder.
func (d *Disk) absolute(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.base, path)
	}
	inAlias, err := filepath.Rel(d.alias, path)
	if err == nil && filepath.IsLocal(inAlias) {
		path = filepath.Join(d.base, inAlias)
	}
	return filepath.Join(d.resolve(filepath.Dir(path)), filepath.Base(path))
}

// resolve follows the links in abs. It returns abs itself if they lead nowhere
// that the Disk may look.
func (d *Disk) resolve(abs string) string {
	if _, err := d.stat(abs); err != nil {
		return abs
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if err != nil {
		return abs
	}
	return resolved
}

func (d *Disk) relative(abs string) string {
	relative, err := filepath.Rel(d.base, abs)
	if err != nil {
		return abs
	}
	return relative
}

func (d *Disk) open(abs string, flags int) (*os.File, error) {
	if d.root == nil {
		return os.OpenFile(abs, flags, 0)
	}
	return d.root.OpenFile(d.relative(abs), flags, 0)
}

func (d *Disk) stat(abs string) (fs.FileInfo, error) {
	if d.root == nil {
		return os.Stat(abs)
	}
	return d.root.Stat(d.relative(abs))
}

func (d *Disk) has(dir, name string) bool {
	_, err := d.stat(filepath.Join(dir, name))
	return err == nil
}

// optional returns the text of a file that need not exist, or "".
func (d *Disk) optional(elements ...string) string {
	text, _ := d.file(filepath.Join(elements...)).Read()
	return text
}

// parent returns the folder above dir, if there is one that the Disk may read.
func (d *Disk) parent(dir string) (string, bool) {
	above := filepath.Dir(dir)
	return above, above != dir && (d.root == nil || contains(d.base, above))
}

// contains reports whether path is dir or lies below it.
func contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// unreadable words an error of the system without its absolute path.
func unreadable(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	switch {
	case errors.Is(err, syscall.ELOOP):
		return errLoop
	case err.Error() == "path escapes from parent": // os does not export this error
		return ErrOutside
	default:
		return fmt.Errorf("cannot be read: %w", err)
	}
}
