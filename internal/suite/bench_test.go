package suite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"exemplar/internal/suite"
	"exemplar/internal/suite/project"
)

// testsOf returns pytest tests of a function, of about a size: tables, plain
// assertions and tests that stay whole.
func testsOf(function string, bytes int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "import pytest\nfrom shop import %s\n", function)
	for i := 0; text.Len() < bytes; i++ {
		fmt.Fprintf(&text, `
@pytest.mark.parametrize("prices, currency, expected", [
    ([%[2]d, 250], "EUR", "a small order of two items"),
    ([%[2]d], "USD", "a single item, paid in dollars"),
])
def test_describes_order_%[2]d(prices, currency, expected):
    assert %[1]s(prices, currency=currency) == expected


def test_refuses_negative_price_%[2]d():
    # A refund is not an order.
    with pytest.raises(ValueError, match="must not be negative"):
        %[1]s([-%[2]d])


def test_sorts_prices_in_place_%[2]d():
    prices = [%[2]d, 1]
    %[1]s(prices)
    assert prices == sorted(prices)
`, function, i)
	}
	return text.String()
}

func BenchmarkRead(b *testing.B) {
	for _, kilobytes := range []int{200, 2000} {
		files := []suite.File{named("shop.py", "def total(prices): ...\n"), named("test_shop.py", testsOf("total", kilobytes*1000))}
		for name, cacheBytes := range map[string]int64{"cold": 0, "again": 1 << 30} {
			b.Run(fmt.Sprintf("%dKB/%s", kilobytes, name), func(b *testing.B) {
				reader := suite.NewReader(cacheBytes)
				read := func() {
					_, err := reader.Read(b.Context(), "", files, suite.Query{Source: "shop.py", Function: "total"})
					require.NoError(b, err)
				}
				read()
				b.ReportAllocs()
				for b.Loop() {
					read()
				}
			})
		}
	}
}

// BenchmarkRepository lists and reads 20,000 files of 4 KB on disk, half of them tests.
func BenchmarkRepository(b *testing.B) {
	root := b.TempDir()
	for i := range 10_000 {
		folder := filepath.Join(root, fmt.Sprint("part", i/50))
		require.NoError(b, os.MkdirAll(folder, 0o750))
		name := fmt.Sprint("total", i)
		source := fmt.Sprintf("def %s(prices): ...\n", name) + strings.Repeat("def other(prices): return sum(prices)\n", 100)
		tests := strings.Replace(testsOf(name, 4000), "shop", fmt.Sprint("shop", i), 1)
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprintf("shop%d.py", i)), []byte(source), 0o600))
		require.NoError(b, os.WriteFile(filepath.Join(folder, fmt.Sprintf("test_shop%d.py", i)), []byte(tests), 0o600))
	}
	for b.Loop() {
		disk, err := project.Open(root)
		require.NoError(b, err)
		listing, err := disk.Folder(b.Context(), ".", suite.Wanted)
		require.NoError(b, err)
		var files []suite.File
		for _, file := range listing.Files {
			files = append(files, suite.File{Path: file.Path, Read: file.Read})
		}
		result, err := suite.NewReader(0).Read(b.Context(), "", files, suite.Query{Source: "part1/shop77.py", Function: "total77"})
		require.NoError(b, err)
		require.NotEmpty(b, result.Examples)
	}
}
