// Package progress shows how far a long command has come: as a bar on a
// terminal, and as one line for each stage anywhere else.
package progress

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"
)

// IsTerminal reports whether a person reads what is written to w.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Bar starts a stage of total steps, or of an unknown number if that is -1.
// The caller ends it with Exit. A nil w shows nothing.
func Bar(w io.Writer, title string, total int64, opts ...progressbar.Option) *progressbar.ProgressBar {
	if total == 0 || !IsTerminal(w) {
		if w != nil && total != 0 {
			fmt.Fprintln(w, title)
		}
		// With an interval, a goroutine would turn the spinner, and race with the steps.
		return progressbar.NewOptions(-1, progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	return progressbar.NewOptions64(total, append(opts,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(title),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(200*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionOnCompletion(func() { fmt.Fprintln(w) }),
	)...)
}

// Each runs n steps as one stage, at most workers at a time, until one fails.
func Each(ctx context.Context, w io.Writer, title string, n, workers int, step func(context.Context, int) error) error {
	bar := Bar(w, title, int64(n))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := step(ctx, i); err != nil {
				return err
			}
			_ = bar.Add(1)
			return nil
		})
	}
	err := group.Wait()
	if !bar.IsFinished() {
		_ = bar.Exit()
	}
	return err
}
