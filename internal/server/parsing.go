package server

import (
	"context"
	"net/http"
	"sync/atomic"

	"exemplar/api"
	"exemplar/internal/suite/syntax"
)

// whileParsing runs read, which reads a request's files and report, and holds
// the memory of each file that it parses until it returns. Most files of a
// project are only searched, so their size would say little.
func whileParsing[T any](r *http.Request, files []api.File, report *string, read func(context.Context) (T, error)) (result T, err error) {
	ticket := callOf(r).ticket
	giveBack, err := ticket.borrow(readingMemory(files, report))
	if err != nil {
		return result, err
	}
	defer giveBack()

	ctx, stop := context.WithCancelCause(r.Context())
	defer stop(nil)
	var parsed atomic.Int64
	result, err = read(syntax.WithMeter(ctx, func(bytes int64) {
		if parsed.Add(bytes) > ticket.admission.largestCharge() {
			stop(refuse(http.StatusRequestEntityTooLarge,
				"files: hold more code than one request may have parsed; send only the function's own tests, or raise --max-request-memory"))
		} else if err := ticket.take(load{memoryBytes: bytes}); err != nil {
			stop(err)
		}
	}))
	if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	return result, err
}
