package app

import (
	"os"
	"runtime"
	"runtime/debug"
)

// workingMemory is for what no flag bounds: the model's work in progress,
// tokenizers, their caches, and a training.
const workingMemory = 256 << 20

// memoryBudget is what the limits let the service hold, besides the model's weights.
type memoryBudget int64

func (o *Options) memoryBudget() memoryBudget {
	return memoryBudget(o.MaxRequestMemory + o.CacheSize + workingMemory)
}

// limit has the collector work harder rather than let garbage take the process
// past the budget, unless GOMEMLIMIT says otherwise.
func (b memoryBudget) limit(weights int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(b) + weights)
	}
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
