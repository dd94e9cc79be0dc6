package clip

import "testing"

func TestEmpty(t *testing.T) {
	t.Run("no text", func(t *testing.T) {
		if got, _ := Clip("", 3); got != "" {
			t.Errorf("got %q", got)
		}
	})
}
