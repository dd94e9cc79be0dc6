package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"exemplar/api"
	"exemplar/internal/store/internal/db"
)

const titleLength = 120 // characters

// record is a run as the database and the spool hold it.
type record = db.InsertRunParams

// shown is the part of a ranking entry that depends on the pool alone. Keeping
// it with the pool leaves a run with little but its numbers and its prompt.
type shown struct {
	ID   string `json:"id,omitzero"`
	Text string `json:"text"`
}

type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec() (codec, error) {
	encoder, encErr := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	decoder, decErr := zstd.NewReader(nil)
	return codec{encoder, decoder}, errors.Join(encErr, decErr)
}

func (c codec) pack(run NewRun) (record, error) {
	reply := run.Response
	reply.Ranking = slices.Clone(reply.Ranking)
	texts := make([]shown, len(reply.Ranking))
	for i := range reply.Ranking {
		e := &reply.Ranking[i]
		texts[e.Index] = shown{e.ID, e.Text}
		e.ID, e.Text = "", ""
	}
	response, replyErr := json.Marshal(&reply)
	textsJSON, textsErr := json.Marshal(texts)
	if err := errors.Join(replyErr, textsErr); err != nil {
		return record{}, fmt.Errorf("encode the run: %w", err)
	}

	examples := run.Body[run.PoolStart:run.PoolEnd]
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d ", run.Tenant, len(examples))
	hash.Write(examples)
	hash.Write(textsJSON)

	return record{
		Tenant:       run.Tenant,
		ID:           reply.RunID,
		CreatedAt:    time.Now(),
		Ranker:       reply.Ranker,
		Model:        append([]byte{}, reply.Model...),
		Title:        fmt.Appendf([]byte{}, "%.*s", titleLength, run.Description),
		Examples:     int32(len(reply.Ranking)),
		Selected:     int32(len(reply.Selected)),
		PromptTokens: int32(reply.PromptTokens),
		Complete:     reply.Complete,
		Pool:         hash.Sum(nil),
		PoolExamples: c.encoder.EncodeAll(examples, nil),
		PoolShown:    c.encoder.EncodeAll(textsJSON, nil),
		PoolOffset:   int32(run.PoolStart),
		Request:      c.encoder.EncodeAll(slices.Concat(run.Body[:run.PoolStart], run.Body[run.PoolEnd:]), nil),
		Response:     c.encoder.EncodeAll(response, nil),
	}, nil
}

func (c codec) unpack(id uuid.UUID, row db.GetRunRow) (api.Run, error) {
	for _, column := range []*[]byte{&row.Request, &row.Response, &row.Examples, &row.Shown} {
		var err error
		if *column, err = c.decoder.DecodeAll(*column, nil); err != nil {
			return api.Run{}, fmt.Errorf("run %s is damaged: %w", id, err)
		}
	}
	run := api.Run{
		RunID:     id,
		CreatedAt: row.CreatedAt.UTC(),
		Request:   slices.Insert(row.Request, int(row.PoolOffset), row.Examples...),
	}
	var texts []shown
	if err := errors.Join(json.Unmarshal(row.Response, &run.Response), json.Unmarshal(row.Shown, &texts)); err != nil {
		return api.Run{}, fmt.Errorf("run %s is damaged: %w", id, err)
	}
	for i := range run.Response.Ranking {
		e := &run.Response.Ranking[i]
		e.ID, e.Text = texts[e.Index].ID, texts[e.Index].Text
	}
	if row.Passed != nil {
		run.Feedback = &api.Feedback{Passed: *row.Passed, Solution: string(row.Solution)}
	}
	return run, nil
}
