package project

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// tree makes files in a new folder: "path", "path=content" or "path->target".
func tree(t testing.TB, specs ...string) string {
	dir := t.TempDir()
	for _, spec := range specs {
		path, content, _ := strings.Cut(spec, "=")
		path, target, isLink := strings.Cut(path, "->")
		path = filepath.Join(dir, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if isLink {
			require.NoError(t, os.Symlink(target, path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	return dir
}

func open(t testing.TB, how func(string) (*Disk, error), dir string) *Disk {
	disk, err := how(dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, disk.Close()) })
	return disk
}

func isPython(name string) bool { return strings.HasSuffix(name, ".py") }

// listed returns the Python files of a source's project, and then the skips.
func listed(t testing.TB, disk *Disk, source string) (lines []string) {
	project, err := disk.Project(source)
	require.NoError(t, err)
	listing, err := project.Files(t.Context(), isPython)
	require.NoError(t, err)
	for _, file := range listing.Files {
		lines = append(lines, file.Path)
	}
	for _, skip := range listing.Skipped {
		lines = append(lines, skip.Path+" "+skip.Reason)
	}
	return lines
}

func TestRootAndWorkspace(t *testing.T) {
	for _, tt := range []struct {
		source, root, workspace string
		files                   []string
	}{
		{"a/src/f.py", "a", "", []string{"a/pyproject.toml"}},
		{"a/pkg/f.py", "a", "", []string{"a/.git/HEAD", "a/pkg/setup.py", "a/pkg/__init__.py", "go.work=\n"}},
		{"a/b/f.ts", "a/b", ".", []string{"a/b/package.json", `package.json={"workspaces": []}`}},
		{"a/b/f.ts", "a/b", "", []string{"a/b/package.json", "package.json={}"}},
		{"a/b/src/f.rs", "a/b", "a", []string{"a/b/Cargo.toml", "a/.git/HEAD"}},
		{"a/src/pkg/f.py", "a", "", []string{"a/src/pkg/__init__.py"}},
		{"a/src/main/java/org/F.java", "a", "", nil},
		{"a/f.py", "a", "", nil},
	} {
		project, err := open(t, Confine, tree(t, tt.files...)).Project(tt.source)
		require.NoError(t, err)
		workspace, _ := project.Workspace()
		assert.Equal(t, []string{tt.source, tt.root, tt.workspace}, []string{project.Source.Path, project.Root, workspace.Root}, tt.files)
	}
}

func TestIgnoresWhatGitDoes(t *testing.T) {
	dir := tree(t, ".gitignore=*.gen.py\r\n/top.py\ntmp/\n!keep.gen.py\ndocs/**/x.py\n", "pkg/.gitignore=!tmp/\nlocal.py\n",
		"pkg/pyproject.toml", "top.py", "a.py", "a.gen.py", "keep.gen.py", "local.py", "tmp/a.py", "docs/a/b/x.py", "docs/y.py", "mine.py",
		"pkg/top.py", "pkg/tmp/a.py", "pkg/b.gen.py", "pkg/sub/local.py", "pkg/mine.py")
	git := func(args ...string) []string {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "core.excludesFile="}, args...)...).Output()
		require.NoError(t, err)
		return strings.Fields(string(out))
	}
	git("init", "-q")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".git/info"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".git/info/exclude"), []byte("mine.py\n"), 0o600))

	disk := open(t, Open, dir)
	assert.ElementsMatch(t, git("ls-files", "-o", "--exclude-standard", "*.py"), listed(t, disk, "a.py"))
	assert.Equal(t, []string{"pkg/tmp/a.py", "pkg/top.py"}, listed(t, disk, "pkg/top.py"))
}

func TestAskedForFolderIsReadThoughIgnored(t *testing.T) {
	dir := tree(t, ".git/HEAD", ".gitignore=*\n", "work/setup.cfg", "work/a.py")
	assert.Equal(t, []string{"a.py"}, listed(t, open(t, Open, filepath.Join(dir, "work")), "a.py"))
}

func TestLinkedWorktreeSharesExcludes(t *testing.T) {
	dir := tree(t, "main/.git/info/exclude=b.py", "main/.git/worktrees/w/commondir=../..\n", "w/.git=gitdir: ../main/.git/worktrees/w\n", "w/a.py", "w/b.py")
	assert.Equal(t, []string{"../w/a.py"}, listed(t, open(t, Open, filepath.Join(dir, "main")), "../w/a.py"))
}

func TestLeavesOutForeignFolders(t *testing.T) {
	disk := open(t, Open, tree(t, "pyproject.toml", "a.py", "build/lib/a.py", "env/pyvenv.cfg", "env/a.py", ".tox/a.py", "web/node_modules/a.py",
		"module/.git", "module/a.py", "shop/build/a.py", "shop/vendor/a.py", "tests/vendor/test_a.py"))
	assert.Equal(t, []string{"a.py", "shop/build/a.py"}, listed(t, disk, "a.py"))
	assert.Equal(t, []string{"a.py", "shop/build/a.py", "shop/vendor/a.py", "tests/vendor/test_a.py"}, listed(t, disk, "shop/vendor/a.py"))
}

func TestLinksAndPipes(t *testing.T) {
	dir := tree(t, "other/b.py=secret", "p/go.mod", "p/a.py", "p/again.py->a.py", "p/b.py->../other/b.py", "p/gone.py->none",
		"p/out->../other", "p/self.py->self.py", "p/sub/up->..", "p/twin->sub")
	dir = filepath.Join(dir, "p")
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe.py"), 0o600))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, ".gitignore"), 0o600))
	gone := "gone.py cannot be read: no such file or directory"
	rest := []string{"pipe.py is not a regular file", "self.py is a link that loops", "sub/up is a link that loops"}

	assert.Equal(t, append([]string{"a.py", "b.py", gone, "out is a link to a folder outside the project"}, rest...), listed(t, open(t, Open, dir), "a.py"))

	confined := open(t, Confine, dir)
	assert.Equal(t, append([]string{"a.py", "b.py is outside the root", gone, "out is outside the root"}, rest...), listed(t, confined, "a.py"))
	for _, path := range []string{"b.py", "out/b.py", "../other/b.py", filepath.Join(dir, "../other/b.py")} {
		_, err := confined.File(path).Read()
		assert.ErrorIs(t, err, ErrOutside, path)
	}
	_, err := confined.Project("../other/b.py")
	assert.ErrorIs(t, err, ErrOutside)
	_, err = confined.Folder(t.Context(), "out", nil)
	assert.ErrorIs(t, err, ErrOutside)
	_, err = confined.File("pipe.py").Read()
	assert.ErrorIs(t, err, ErrSpecial)
}

func TestRootNamedThroughALink(t *testing.T) {
	dir := tree(t, "real/go.mod", "real/a.py=x", "alias->real")
	for _, how := range []func(string) (*Disk, error){Open, Confine} {
		disk := open(t, how, filepath.Join(dir, "alias"))
		for _, path := range []string{"a.py", filepath.Join(dir, "alias/a.py"), filepath.Join(dir, "real/a.py")} {
			assert.Equal(t, []string{"a.py"}, listed(t, disk, path))
		}
	}
}

func TestListingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := open(t, Open, tree(t, "a.py")).Folder(ctx, ".", nil)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestText(t *testing.T) {
	const want = "café\nb\n"
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(want)
	require.NoError(t, err)
	for _, saved := range []string{want, "\ufeffcafé\r\nb\r\n", "café\rb\r", wide} {
		text, err := ReadText(strings.NewReader(saved))
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}

	dir := tree(t, "latin=a\ncaf\xe9", "binary=a\x00b", "large")
	require.NoError(t, os.Truncate(filepath.Join(dir, "large"), 1<<32))
	for name, want := range map[string]string{"latin": "not UTF-8 at line 2", "binary": "is not text", "large": "larger than 16 MiB", ".": "not a regular file"} {
		_, err := open(t, Open, dir).File(name).Read()
		assert.ErrorContains(t, err, want)
	}
	_, err = ReadText(strings.NewReader(strings.Repeat("\n", MaxFile+1)))
	assert.ErrorIs(t, err, ErrTooLarge)
}

// BenchmarkProject lists 20,000 files of 4 KB under 100 ignore rules, and reads them all.
func BenchmarkProject(b *testing.B) {
	var rules strings.Builder
	for i := range 50 {
		fmt.Fprintf(&rules, "*.ext%d\nfolder%d/\n", i, i)
	}
	specs := []string{".git/HEAD", ".gitignore=" + rules.String()}
	for i := range 20_000 {
		specs = append(specs, fmt.Sprintf("src/p%d/m%d/f%d.py=%s", i/400, i/10, i, strings.Repeat("x = f(1)\n", 455)))
	}
	dir := tree(b, specs...)
	for name, how := range map[string]func(string) (*Disk, error){"open": Open, "confined": Confine} {
		disk := open(b, how, dir)
		b.Run(name+"/list", func(b *testing.B) {
			for b.Loop() {
				require.Len(b, listed(b, disk, "src/f.py"), 20_000)
			}
		})
		b.Run(name+"/read", func(b *testing.B) {
			listing, err := disk.Folder(b.Context(), ".", isPython)
			require.NoError(b, err)
			for b.Loop() {
				for _, file := range listing.Files {
					_, err := file.Read()
					require.NoError(b, err)
				}
			}
		})
	}
}
