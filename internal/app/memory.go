package app

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// workingMemory is for what no flag bounds: the model's work in progress,
	// tokenizers, their caches, and a training.
	workingMemory = 256 << 20
	// parserMemory is what the C parsers may hold before Go's heap must make up for it.
	parserMemory = 128 << 20
)

// memoryBudget is what the limits let Go hold, besides the model's weights.
type memoryBudget int64

func (o *Options) memoryBudget() memoryBudget {
	return memoryBudget(o.MaxRequestMemory + o.CacheSize + workingMemory)
}

// keep has the collector work harder rather than let garbage take the process
// past the budget, until ctx ends. GOMEMLIMIT overrides it.
//
// The collector does not see the parsers' memory, which the C library keeps
// after a large parse, so the limit follows that.
func (b memoryBudget) keep(ctx context.Context, weights *atomic.Int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if os.Getenv("GOGC") == "" {
		// At rest the heap is small, and would be collected within every large request.
		const percent = 400
		debug.SetGCPercent(percent)
	}
	for ctx.Err() == nil {
		excess := min(max(memoryOutsideGo()-parserMemory, 0), int64(b)/2)
		debug.SetMemoryLimit(int64(b) + weights.Load() - excess)
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// memoryOutsideGo is the resident memory that is neither Go's nor a file's. It is
// zero where there is no /proc.
func memoryOutsideGo() int64 {
	var pages, resident, ofFiles int64
	statm, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(statm), &pages, &resident, &ofFiles); err != nil {
		return 0
	}
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	inGo := int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	return (resident-ofFiles)*int64(os.Getpagesize()) - inGo
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
