package store

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"exemplar/internal/prompt"
	"exemplar/internal/store/queries"
)

const (
	// longestFunction keeps a name within what an index can hold, in bytes.
	longestFunction = 512
	// One batch of old runs is named at a time.
	namingRuns  = 2000
	namingBytes = 4 << 20
)

// subject is what a request says about its function.
type subject struct {
	Function  string `json:"function"`
	Signature string `json:"signature"`
	Language  string `json:"language"`
}

// name is empty, and not nil, where the request does not tell.
func (s subject) name() []byte {
	if s.Function == "" && s.Signature != "" {
		builder, err := prompt.New(prompt.Spec{Description: "-", Signature: s.Signature, Language: s.Language})
		if err == nil {
			s.Function = builder.Function().Name
		}
	}
	return functionKey(s.Function)
}

func functionKey(name string) []byte {
	return append([]byte{}, name[:min(len(name), longestFunction)]...)
}

// subjectOf reads a request whose examples were cut out at poolOffset.
func subjectOf(request []byte, poolOffset int) subject {
	var s subject
	if poolOffset <= len(request) {
		_ = json.Unmarshal(slices.Concat(request[:poolOffset], []byte("[]"), request[poolOffset:]), &s)
	}
	return s
}

// nameOldRuns finds the functions of runs that the first release stored, newest
// first. It runs beside the service, so that an upgrade need not wait for it.
func (s *Store) nameOldRuns(ctx context.Context) error {
	for more := true; more; {
		err := s.Write(ctx, func(ctx context.Context, _ pgx.Tx, q *queries.Queries) (err error) {
			more, err = s.nameBatch(ctx, q)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) nameBatch(ctx context.Context, q *queries.Queries) (named bool, err error) {
	unnamed, err := q.ListUnnamed(ctx, namingRuns)
	if len(unnamed) == 0 {
		return false, err
	}
	var batch []uuid.UUID
	for size := 0; size < namingBytes && len(batch) < len(unnamed); {
		run := unnamed[len(batch)]
		batch = append(batch, run.ID)
		size += int(run.RequestBytes)
	}
	rows, err := q.GetRequests(ctx, batch)
	if err != nil {
		return false, err
	}
	ids, functions := make([]uuid.UUID, len(rows)), make([][]byte, len(rows))
	for i, row := range rows {
		request, _ := s.codec.decoder.DecodeAll(row.Request, nil) // a damaged run gets no name
		ids[i], functions[i] = row.ID, subjectOf(request, int(row.PoolOffset)).name()
	}
	return true, q.NameRuns(ctx, ids, functions)
}
