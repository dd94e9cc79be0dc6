package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"exemplar/internal/rank"
)

// Split shares the requests that name no ranker among several. The zero value
// gives them all to the default.
type Split struct {
	rankers []string
	// upTo holds the running total of the weights.
	upTo []int
}

// UnmarshalText reads weights such as "hybrid=90,coverage=10".
func (s *Split) UnmarshalText(text []byte) error {
	*s = Split{}
	if len(text) == 0 {
		return nil
	}
	total := 0
	for part := range strings.SplitSeq(string(text), ",") {
		ranker, number, _ := strings.Cut(strings.TrimSpace(part), "=")
		if !slices.Contains(rank.Rankers(), ranker) {
			return fmt.Errorf("%q is not a ranker; use %s", ranker, strings.Join(rank.Rankers(), ", "))
		}
		weight, err := strconv.ParseUint(number, 10, 16)
		if err != nil {
			return fmt.Errorf("give %s a whole weight up to 65535, as in hybrid=90,coverage=10", ranker)
		}
		total += int(weight)
		s.rankers, s.upTo = append(s.rankers, ranker), append(s.upTo, total)
	}
	if total == 0 {
		return errors.New("every weight is zero")
	}
	return nil
}

// pick draws anew for each request, so that the rankers see the same mix of
// problems and their pass rates compare.
func (s *Split) pick() string {
	if len(s.rankers) == 0 {
		return rank.Default
	}
	i, _ := slices.BinarySearch(s.upTo, rand.N(s.upTo[len(s.upTo)-1])+1)
	return s.rankers[i]
}
