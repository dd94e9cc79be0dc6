package clip

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSeveral(t *testing.T) {
	if got, _ := Clip("abc", 2); got != "ab" {
		t.Errorf("got %q, want %q", got, "ab")
	}
	t.Log("halfway")
	if got, _ := Clip("ABC", 2); got != "AB" {
		t.Errorf("got %q, want %q", got, "AB")
	}
	if got, _ := Clip("XYZ", 1); got != "X" {
		t.Errorf("expected %q but got %q", "X", got)
	}
}

func TestRows(t *testing.T) {
	for _, tt := range []struct {
		name, text string
		width      int
		want       string
		wantErr    bool
	}{
		{"plain", "hello", 2, "he", false},
		{"ends in a space", "a b", 2, "a ", false},
		{"plain", "Tom", 1, "T", false},
		{"negative", "abc", -1, "", true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			got, err := Clip(tt.text, tt.width)
			if (err != nil) != tt.wantErr {
				t.Fatalf("Clip() error = %v, wantErr %v", err, tt.wantErr)
			}
			if got != tt.want {
				t.Errorf("Clip() = %q, want %q", got, tt.want)
			}
		})
	}
}

func TestLoop(t *testing.T) {
	for _, tt := range []struct{ text, want string }{
		{"one", "on"},
		{"Two", "Tw"},
		{"Six", "Si"},
	} {
		if got, _ := Clip(tt.text, 2); got != tt.want {
			t.Errorf("Clip(%q, 2) = %q; want %q", tt.text, got, tt.want)
		}
	}
}

func TestLists(t *testing.T) {
	assert.Equal(t, []string{"a", "b"}, Words("a b"))
	assert.Equal(t, []string{"a", "b"}, Words("a  b"))
}

func TestSkipped(t *testing.T) {
	t.Skip("not yet")
}

func ExampleWords() {
	fmt.Println(len(Words("a  b")))
	// Output: 2
}
