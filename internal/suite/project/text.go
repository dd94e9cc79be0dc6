package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFile is the size in bytes of the largest file that is read.
const MaxFile = 16 << 20

// Errors of reading. Each completes a sentence that starts with a file's name.
var (
	ErrTooLarge = fmt.Errorf("is larger than %d MiB", MaxFile>>20)
	ErrBinary   = errors.New("is not text; if it is, save it as UTF-8")
	ErrSpecial  = errors.New("is not a regular file")
)

// Text decodes a file: UTF-8, or UTF-16 with a byte-order mark. The result is
// valid UTF-8 with no mark, and its lines end in "\n". Text in another encoding comes
// with its error, and is good only for telling which names the file has.
func Text(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return "", ErrBinary
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	if !utf8.ValidString(text) {
		return strings.ToValidUTF8(text, "?"), fmt.Errorf("is not UTF-8 at line %d; save it as UTF-8", firstInvalidLine(text))
	}
	return text, nil
}

func firstInvalidLine(text string) int {
	number := 1
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			break
		}
		number++
	}
	return number
}

// ReadText decodes a stream, such as standard input, of up to MaxFile bytes.
func ReadText(r io.Reader) (string, error) {
	return readText(r, 0)
}

// readText makes room for the expected size at once.
func readText(r io.Reader, size int64) (string, error) {
	if size > MaxFile {
		return "", ErrTooLarge
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(r, MaxFile+1)); err != nil {
		return "", unreadable(err)
	}
	if buffer.Len() > MaxFile {
		return "", ErrTooLarge
	}
	return Text(buffer.Bytes())
}
