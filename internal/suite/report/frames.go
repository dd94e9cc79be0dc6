package report

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	// maxFrames is deeper than any stack but that of endless recursion.
	maxFrames = 200
	// maxFrameLength spares long lines of output from being matched.
	maxFrameLength = 500
)

// frameLines match the lines of stack traces. Each captures a path and a line
// number, if the frame has them.
var frameLines = []*regexp.Regexp{
	// Node, Vitest, Java, and a Rust backtrace
	regexp.MustCompile(`^\s+(?:at|❯) (?:.*[ (])?(?:file://)?([^\s()]+\.\w+):(\d+)(?::\d+)?\)?(?: \{)?$`),
	regexp.MustCompile(`^\s+at .*(?:\)|:\d+)$|^\s+\.\.\. \d+ more$`),
	// pytest
	regexp.MustCompile(`^(\S.*\.(?:py|txt|rst|md)):(\d+): ?(?:in \S+|\w*)$`),
	// Python
	regexp.MustCompile(`^\s+File "(.+)", line (\d+), in `),
	// Go's stacks, and testify's
	regexp.MustCompile(`^\s+(?:Error Trace:\s+)?(\S+\.go):(\d+)(?: \+0x\w+)?$`),
}

// rustPlace matches the line that starts a panic's message.
var rustPlace = regexp.MustCompile(`^(?:thread .* panicked|note: test did not panic as expected) at (\S+\.rs):(\d+):\d+:?$`)

// splitFrames parts a failure's text into its message and its stack trace.
func splitFrames(text string) (string, []Frame) {
	var message strings.Builder
	var frames []Frame
	inBacktrace := false
	for line := range strings.SplitSeq(text, "\n") {
		frame, isFrame := parseFrame(line)
		if frame.Path != "" && len(frames) < maxFrames {
			frames = append(frames, frame)
		}
		inBacktrace = inBacktrace || line == "stack backtrace:"
		switch {
		case inBacktrace, strings.HasPrefix(line, "note: run with `RUST_BACKTRACE"):
		case isFrame && strings.HasPrefix(line, "thread "):
			message.WriteString("panic: ")
		case isFrame && strings.HasPrefix(line, "note: "):
			message.WriteString("test did not panic as expected\n")
		case !isFrame:
			message.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(message.String()), frames
}

func parseFrame(line string) (Frame, bool) {
	if len(line) > maxFrameLength || !strings.ContainsAny(line, ":(,") && !strings.HasSuffix(line, " more") {
		return Frame{}, false
	}
	if strings.Contains(line, "node_modules/") && strings.Contains(line, "  at ") {
		return Frame{}, true // most of a Jest report
	}
	m := rustPlace.FindStringSubmatch(line)
	for i := 0; m == nil && i < len(frameLines); i++ {
		m = frameLines[i].FindStringSubmatch(line)
	}
	if len(m) < 3 {
		return Frame{}, m != nil
	}
	number, _ := strconv.Atoi(m[2])
	return Frame{slashed(m[1]), number}, true
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
