package remote

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"exemplar/internal/model"
)

// Two answers to one probe that lie further apart than this many tolerances did
// not come from one model.
const wildTolerances = 20

// recognize returns the answer to a probe by which a server's weights are known.
// A server's values vary a little with its batches, so that is an earlier answer
// if one lies within tolerance: last, which may be nil, or one in ProbeDir.
func (s *Source) recognize(name string, last []float32, tolerance float64, probe func() ([]float32, error)) ([]float32, error) {
	first, err := probe()
	if err != nil {
		return nil, err
	}
	if model.Drift(first, last) <= tolerance {
		return last, nil
	}
	if known := s.recall(name, first, tolerance); known != nil && last == nil {
		return known, nil
	}

	// Other weights move the answer in the same way each time, and noise does not.
	second, err := probe()
	if err != nil {
		return nil, err
	}
	noise := model.Drift(first, second)
	if noise > wildTolerances*tolerance {
		return nil, s.scorer.nonsense("it answers one probe in very different ways, so its values are made up or come from several models")
	}
	if model.Drift(second, last) <= max(tolerance, 3*noise) {
		return last, nil
	}
	if known := s.recall(name, second, max(tolerance, noise)); known != nil {
		return known, nil
	}
	s.remember(name, second)
	return second, nil
}

// recall returns the nearest answer on disk that lies within tolerance, or nil.
func (s *Source) recall(name string, answer []float32, tolerance float64) (nearest []float32) {
	if s.opts.ProbeDir == "" {
		return nil
	}
	dir := filepath.Join(s.opts.ProbeDir, digest(name))
	entries, _ := os.ReadDir(dir) // a new model has no folder
	for _, entry := range entries {
		var known []float32
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil || json.Unmarshal(data, &known) != nil {
			continue
		}
		if drift := model.Drift(answer, known); drift <= tolerance {
			nearest, tolerance = known, drift
		}
	}
	return nearest
}

// remember saves an answer. If it cannot, the next process may give the same
// weights another id, which costs time and never a wrong score.
func (s *Source) remember(name string, answer []float32) {
	if s.opts.ProbeDir == "" {
		return
	}
	dir := filepath.Join(s.opts.ProbeDir, digest(name))
	data, err := json.Marshal(answer)
	if err == nil && os.MkdirAll(dir, 0o700) == nil {
		_ = renameio.WriteFile(filepath.Join(dir, digest(answer)+".json"), data, 0o600)
	}
}

func digest(values ...any) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, values...)))
}
