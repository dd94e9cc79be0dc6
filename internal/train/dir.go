package train

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"exemplar/internal/model"
	"exemplar/internal/problem"
)

// labelFormat changes with Labelled or with how its numbers are worked out.
const labelFormat = "exemplar-labels-1"

// Dir is a folder that keeps labels, so that an interrupted run resumes.
type Dir string

// Label is the package's Label, unless the folder holds labels for the same
// model, prompts and solution. It labels a damaged file's problem again.
func (d Dir) Label(ctx context.Context, src model.Source, p problem.Problem) (Labelled, error) {
	info, err := reach(ctx, src)
	if err != nil {
		return Labelled{}, err
	}
	texts, indices, err := prompts(p)
	if err != nil {
		return Labelled{}, err
	}
	key := sha256.New()
	fmt.Fprintf(key, "%q %q %q %d %q %q %q %d %d", labelFormat, info.ID, info.Embedding, info.Context, p.ID, p.Solution, texts, indices, len(p.Pool))
	path := filepath.Join(string(d), fmt.Sprintf("%x.labels", key.Sum(nil)))
	if data, err := os.ReadFile(path); err == nil {
		if l, err := Decode(data); err == nil {
			return l, nil
		}
	}
	l, err := Label(ctx, src, p)
	if err != nil {
		return Labelled{}, err
	}
	if src.Info().ID != info.ID {
		return l, nil
	}
	data, err := l.Encode()
	if err != nil {
		return Labelled{}, err
	}
	if err := errors.Join(os.MkdirAll(string(d), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		return Labelled{}, fmt.Errorf("keep the labels: %w", err)
	}
	return l, nil
}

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
