package dataset

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"exemplar/internal/eval/dataset/sandbox"
	"exemplar/internal/suite/project"
)

const (
	maxCopyBytes = 128 << 20
	// A larger file that is not Python is left out of the copy.
	maxDataBytes = 4 << 20
)

// repositoryCopy is what the sandbox sees of a repository and its dependencies.
type repositoryCopy struct {
	files sandbox.Files
	// key changes with any file of the repository, and with the version of a dependency.
	key []string
}

// copyRepository packs the files that the listing has, and all Python files,
// since imports need those that are generated or vendored too. Hidden files,
// which is where secrets are kept, stay out.
func copyRepository(root string, listing project.Listing, pythonPath []string) (repositoryCopy, error) {
	listed := map[string]bool{}
	for _, f := range listing.Files {
		listed[f.Path] = true
	}
	var archive bytes.Buffer
	w, tree, size := zip.NewWriter(&archive), os.DirFS(root), int64(0)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || entry.Name() == "node_modules" || len(sitePackages(filepath.Join(root, path))) > 0) {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || hidden || !info.Mode().IsRegular() {
			return err
		}
		if !strings.HasSuffix(path, ".py") && (!listed[path] || info.Size() > maxDataBytes) {
			return nil
		}
		if size += info.Size(); size > maxCopyBytes {
			return fmt.Errorf("holds more than %d MiB; name the folder of one project in it", maxCopyBytes>>20)
		}
		return pack(w, tree, path)
	})
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		return repositoryCopy{}, err
	}

	c := repositoryCopy{files: sandbox.Files{Zip: archive.Bytes()}, key: []string{fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))}}
	return c, c.addPackages(root, pythonPath)
}

func pack(w *zip.Writer, tree fs.FS, path string) error {
	data, err := fs.ReadFile(tree, path)
	if err != nil {
		return err
	}
	file, err := w.CreateHeader(&zip.FileHeader{Name: path, Method: zip.Store})
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

// addPackages shows the sandbox the folders that were named, or else those of
// the first virtual environment that is in the repository or active.
func (c *repositoryCopy) addPackages(root string, folders []string) error {
	for _, environment := range []string{filepath.Join(root, ".venv"), filepath.Join(root, "venv"), os.Getenv("VIRTUAL_ENV")} {
		if len(folders) == 0 && environment != "" {
			folders = sitePackages(environment)
		}
	}
	for _, folder := range folders {
		folder, err := filepath.Abs(folder)
		if err != nil {
			return err
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return fmt.Errorf("--python-path: %w", err)
		}
		c.files.Folders = append(c.files.Folders, folder)
		// The name of a package's .dist-info folder holds its version.
		for _, entry := range entries {
			c.key = append(c.key, entry.Name())
		}
	}
	return nil
}

// sitePackages returns where a virtual environment keeps its packages, and nothing for any other folder.
func sitePackages(environment string) []string {
	folders, _ := fs.Glob(os.DirFS(environment), "lib/python3*/site-packages")
	for i, folder := range folders {
		folders[i] = filepath.Join(environment, folder)
	}
	return folders
}
