package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"exemplar/api"
	"exemplar/internal/model/turns"
	"exemplar/internal/store/queries"
)

const titleLength = 120 // characters

// codec turns runs into records and back.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec() (codec, error) {
	// With only one for each processor, a small run would wait for large ones.
	atOnce := 2*runtime.GOMAXPROCS(0) + 2
	const window = 256 << 10 // so that they all stay in the processor's cache
	encoder, encErr := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(atOnce), zstd.WithWindowSize(window))
	decoder, decErr := zstd.NewReader(nil, zstd.WithDecoderConcurrency(atOnce))
	return codec{encoder, decoder}, errors.Join(encErr, decErr)
}

// pack gives way to other tenants between its steps, and is always finished.
func (c codec) pack(ctx context.Context, run NewRun) (record, error) {
	compress := func(part []byte) []byte {
		_ = turns.Yield(ctx)
		return c.encoder.EncodeAll(part, nil)
	}
	reply, cases := splitReply(run.Response)
	var response []byte
	encoded := make(chan error, 1)
	go func() { // the reply takes about as long as the pool
		plain, err := json.Marshal(&reply)
		response = compress(plain)
		encoded <- err
	}()
	examples := run.Body[run.PoolStart:run.PoolEnd]
	request := slices.Concat(run.Body[:run.PoolStart], run.Body[run.PoolEnd:])
	shown, casesErr := json.Marshal(cases)

	rec := record{
		Tenant:       run.Tenant,
		ID:           run.Response.RunID,
		CreatedAt:    time.Now(),
		Ranker:       reply.Ranker,
		Model:        append([]byte{}, reply.Model...),
		Title:        fmt.Appendf([]byte{}, "%.*s", titleLength, run.Description),
		Examples:     int32(len(reply.Ranking)),
		Selected:     int32(len(reply.Selected)),
		PromptTokens: int32(reply.PromptTokens),
		Complete:     reply.Complete,
		Pool:         poolHash(run.Tenant, examples, shown),
		PoolOffset:   int32(run.PoolStart),
		Request:      compress(request),
		BodyHash:     run.BodyHash,
		Function:     subjectOf(request, run.PoolStart).name(),
		RetryOf:      run.RetryOf,
		FailedCases:  int32(reply.failedCases()),
		PoolExamples: compress(examples),
		PoolShown:    compress(shown),
	}
	if err := errors.Join(<-encoded, casesErr); err != nil {
		return record{}, fmt.Errorf("encode the run: %w", err)
	}
	rec.Response = response
	rec.Retry = run.HasReport || rec.RetryOf != nil || rec.FailedCases > 0
	if isKeyed(rec.ID) {
		rec.Position = new(uuid.Must(uuid.NewV7()))
	}
	return rec, nil
}

func poolHash(tenant string, examples, shown []byte) []byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d ", tenant, len(examples))
	hash.Write(examples)
	hash.Write(shown)
	return hash.Sum(nil)
}

// expand decompresses each part in place. A frame carries a checksum.
func (c codec) expand(parts ...*[]byte) (err error) {
	for _, part := range parts {
		if *part, err = c.decoder.DecodeAll(*part, nil); err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	return nil
}

// expandedSize is the size of frames once expanded, given their first bytes.
func expandedSize(frames ...[]byte) (size int64) {
	const untoldBelow = 1 << 10 // the header of a small frame may leave its size out
	for _, frame := range frames {
		var header zstd.Header
		_ = header.Decode(frame) // expand reports damage
		size += max(int64(header.FrameContentSize), untoldBelow)
	}
	return size
}

func (c codec) unpack(ctx context.Context, id uuid.UUID, row queries.GetRunRow) (api.Run, error) {
	var (
		reply storedReply
		cases []storedCase
	)
	err := c.expand(&row.Request, &row.Response, &row.Examples, &row.Shown)
	if err == nil {
		_ = turns.Yield(ctx) // as in pack
		err = errors.Join(json.Unmarshal(row.Response, &reply), json.Unmarshal(row.Shown, &cases))
	}
	if err == nil && (len(cases) != len(reply.Ranking) || row.PoolOffset < 0 || int(row.PoolOffset) > len(row.Request)) {
		err = errDamaged
	}
	if err != nil {
		return api.Run{}, fmt.Errorf("read run %s: %w", id, err)
	}
	if row.Function == nil {
		row.Function = subjectOf(row.Request, int(row.PoolOffset)).name()
	}
	run := api.Run{
		RunID:     id,
		CreatedAt: row.CreatedAt.UTC(),
		Function:  text(row.Function),
		Retry:     row.Retry,
		RetryOf:   row.RetryOf,
		Request:   slices.Insert(row.Request, int(row.PoolOffset), row.Examples...),
		Response:  joinReply(id, reply, cases),
	}
	if row.Passed != nil {
		run.Feedback = &api.Feedback{Passed: *row.Passed, Solution: string(row.Solution)}
	}
	return run, nil
}

// text drops what is left of a character that was cut in two.
func text(column []byte) string { return string(bytes.ToValidUTF8(column, nil)) }

// upgrade completes a record from a spool file of version 1. That has no
// checksum of its own, so its parts are checked against each other.
func (c codec) upgrade(rec record) (record, error) {
	run, err := c.unpack(context.Background(), rec.ID, rec.row())
	examples, shown := rec.PoolExamples, rec.PoolShown
	if err != nil || c.expand(&examples, &shown) != nil {
		return record{}, errDamaged
	}
	reply := run.Response
	agrees := bytes.Equal(rec.Pool, poolHash(rec.Tenant, examples, shown)) &&
		rec.Ranker == reply.Ranker && string(rec.Model) == reply.Model && int(rec.PromptTokens) == reply.PromptTokens &&
		int(rec.Examples) == len(reply.Ranking) && int(rec.Selected) == len(reply.Selected) &&
		json.Unmarshal(run.Request, new(struct{})) == nil
	if !agrees {
		return record{}, errDamaged
	}
	rec.Function = functionKey(run.Function)
	return rec, nil
}
