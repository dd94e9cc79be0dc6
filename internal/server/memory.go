package server

import (
	"bytes"
	"net/http"

	"exemplar/api"
	"exemplar/internal/rank"
)

// What a request is reckoned to take in memory, at its peak and for the worst
// input of its size. The figures bound what the proof test of limits measures.
const (
	// Decoding makes several copies of a body's text, and a record for each item.
	decodingPerByte, perText, perObject = 3, 48, 96
	// A training is decoded twice, and then has every case read and encoded again.
	trainingPerByte = 24

	// A file that is no source may be a table, which is decoded whole.
	perFile, perFileByte, perReportByte = 1 << 10, 16, 16

	// Values are parsed into trees in the first parsedBytes of a pool.
	parsedBytes, perParsedByte = 1 << 20, 50
	// perTextByte pays for shown text, keys, the reply and its stored form.
	perTextByte = 2
	perCase     = 1 << 10
	perLabel    = 100
	// A batch of prompts for the model holds at most batchTokens.
	batchTokens, perToken = 1 << 20, 48
	// perEmbedding is for a model 4,096 wide.
	perEmbedding = 16 << 10

	// A stored run is held packed, unpacked, decoded and encoded again.
	perStoredByte = 5
)

func decodingMemory(route string, body []byte) int64 {
	if route == "POST /models" {
		return trainingPerByte * int64(len(body))
	}
	// Three bytes can stand for an item of a list. These counts are upper bounds.
	texts := bytes.Count(body, []byte(`"`)) / 2
	objects := bytes.Count(body, []byte("{")) + bytes.Count(body, []byte("null"))
	return int64(decodingPerByte*len(body) + perText*texts + perObject*objects)
}

// readingMemory is what reading a request's files and report takes, besides their syntax trees.
func readingMemory(files []api.File, report *string) int64 {
	total := 0
	for _, f := range files {
		total += perFile + perFileByte*len(f.Content)
	}
	if report != nil {
		total += perReportByte * len(*report)
	}
	return int64(total)
}

// rankingMemory is what a decoded request needs besides what it holds.
func rankingMemory(in rank.Request, bodyBytes int) int64 {
	cases := len(in.Examples)
	total := perParsedByte*min(bodyBytes, parsedBytes) + perTextByte*bodyBytes + perCase*cases
	for _, e := range in.Examples {
		total += perLabel * (len(e.Covers) + len(e.Setup))
	}

	// Each case that the model reads has a prompt of its own, with the description.
	prompts := 0
	if in.Ranker == rank.Free || in.Ranker == rank.MLP {
		prompts = cases
	} else if in.Explain {
		prompts = min(cases, 100)
	}
	const bytesPerToken = 2
	if prompts > 0 {
		promptBytes := len(in.Description) + len(in.Signature) + bodyBytes/cases
		total += perToken * min(prompts*promptBytes/bytesPerToken, batchTokens)
	}
	if in.Ranker == rank.MLP {
		total += perEmbedding * cases
	}
	return int64(total)
}

// charge holds the memory for reading a stored run, of that size in JSON, until
// the reply is ready.
func (s *Server) charge(r *http.Request, runBytes int64) error {
	return callOf(r).ticket.take(load{memoryBytes: perStoredByte * runBytes})
}
