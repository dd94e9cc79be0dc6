package train

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
)

// labelFormat changes with Labelled or with how its numbers are worked out.
const labelFormat = "exemplar-labels-1"

// Encode returns the labels as bytes. Their gzip wrapper carries the format's
// version and a checksum, by which Decode knows a half-written file.
func (l Labelled) Encode() ([]byte, error) {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	w.Name = labelFormat
	if err := errors.Join(gob.NewEncoder(w).Encode(l), w.Close()); err != nil {
		return nil, fmt.Errorf("encode labels: %w", err)
	}
	return data.Bytes(), nil
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Labelled, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return Labelled{}, fmt.Errorf("decode labels: %w", err)
	}
	if r.Name != labelFormat {
		return Labelled{}, fmt.Errorf("decode labels: their format is %q, not %q", r.Name, labelFormat)
	}
	var l Labelled
	if data, err = io.ReadAll(r); err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&l)
	}
	if err != nil {
		return Labelled{}, fmt.Errorf("decode labels: %w", err)
	}
	return l, nil
}
