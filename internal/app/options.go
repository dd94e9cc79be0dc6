package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/dustin/go-humanize"

	"exemplar/internal/model/tokenizer"
	"exemplar/internal/server"
)

// DatabaseOptions says where runs are kept.
type DatabaseOptions struct {
	DataDir     string `group:"Storage" type:"path" placeholder:"DIR" help:"Holds the local Postgres and the spool (default: exemplar in your data folder)."`
	DatabaseURL string `group:"Storage" placeholder:"URL" help:"A Postgres to use in place of a local one. Replicas share it."`
}

func (o DatabaseOptions) dataDir() string {
	return cmp.Or(o.DataDir, filepath.Join(xdg.DataHome, "exemplar"))
}

// Options are the flags of the service.
type Options struct {
	Listen      string       `default:"127.0.0.1:8080" help:"The address to serve on. Any but loopback needs API keys."`
	APIKeys     []string     `placeholder:"TENANT:KEY" help:"Who may call. Prefer the variable or the file: other users can read a command line."`
	APIKeysFile string       `type:"path" placeholder:"FILE" help:"A file with one TENANT:KEY a line."`
	RankerSplit server.Split `placeholder:"NAME=WEIGHT,..." help:"Shares requests that name no ranker, to compare pass rates: hybrid=90,coverage=10."`
	LogLevel    slog.Level   `default:"info" help:"debug, info, warn or error. At info each request has a line."`

	ModelOptions `embed:""`
	Tokenizers   tokenizer.Options `embed:""`
	CacheSize    Bytes             `group:"Model" default:"256MiB" help:"Memory for cached scores. A cached case costs no model time."`

	DatabaseOptions `embed:""`
	Migrate         bool          `group:"Storage" default:"true" negatable:"" help:"Bring the schema up to date at the start. With --no-migrate, run 'exemplar migrate' yourself."`
	Retention       time.Duration `group:"Storage" placeholder:"DURATION" help:"Delete runs older than this, such as 720h (default: keep them)."`
	SpoolSize       Bytes         `group:"Storage" default:"1GiB" help:"Disk for runs that wait out a database outage. Past it, /rank gives 503."`

	RateLimit        float64       `group:"Limits" placeholder:"N" help:"Requests a second for each tenant, on each replica (default: no limit)."`
	MaxRequests      int           `group:"Limits" default:"128" help:"Requests in flight; more get 429. Routes other than /rank may have half."`
	MaxBytesInFlight Bytes         `group:"Limits" default:"64MiB" help:"Request bodies in flight; more get 429."`
	MaxRequestMemory Bytes         `group:"Limits" default:"700MiB" help:"Memory for the requests in flight, from decoding to reply; more get 429. The process needs up to 1.3 GiB besides."`
	MaxWait          time.Duration `group:"Limits" default:"400ms" help:"How long a small ranking may wait for a processor before it gets 429. More rides out longer bursts; less keeps replies quick under overload."`
	MaxBody          Bytes         `group:"Limits" default:"16MiB" help:"The largest request body."`
	MaxPool          int           `group:"Limits" default:"10000" help:"The most examples in a request."`
	ReadTimeout      time.Duration `group:"Limits" default:"30s" help:"How long a caller may take to send a request."`
	RequestTimeout   time.Duration `group:"Limits" default:"10m" help:"How long a request may take before it gets 504."`
	ShutdownTimeout  time.Duration `group:"Limits" default:"30s" help:"How long requests in flight have to finish after SIGTERM."`
}

// Bytes is a size, written like 16MiB or 500kB.
type Bytes int64

// UnmarshalText reads a size.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64/2 {
		return fmt.Errorf("%q is not a size such as 16MiB", text)
	}
	*b = Bytes(n)
	return nil
}

// Validate is called by the flag parser.
func (o *Options) Validate() error {
	switch {
	case o.Retention < 0 || !(o.RateLimit >= 0) || o.ShutdownTimeout < 0:
		return errors.New("--retention, --rate-limit and --shutdown-timeout cannot be negative")
	case o.MaxRequests < 1 || o.MaxPool < 1 || o.MaxBody < 1 || o.MaxRequestMemory < 1 || o.MaxWait <= 0 || o.ReadTimeout <= 0 || o.RequestTimeout <= 0:
		return errors.New("--max-requests, --max-pool, --max-body, --max-request-memory, --max-wait, --read-timeout and --request-timeout must be above zero")
	case o.MaxBody > o.MaxBytesInFlight:
		return errors.New("--max-body cannot exceed --max-bytes-in-flight")
	}
	return nil
}

func (o *Options) keys() (server.Keys, error) {
	var keys server.Keys
	for i, entry := range o.APIKeys {
		if err := keys.Add(entry); err != nil {
			return keys, fmt.Errorf("--api-keys: entry %d: %w", i+1, err)
		}
	}
	if o.APIKeysFile == "" {
		return keys, nil
	}
	content, err := os.ReadFile(o.APIKeysFile)
	if err == nil {
		err = keys.AddFile(content)
	}
	if err != nil {
		return keys, fmt.Errorf("--api-keys-file: %w", err)
	}
	return keys, nil
}

func (o *Options) limits() server.Limits {
	return server.Limits{
		MaxBody: int64(o.MaxBody), MaxBytesInFlight: int64(o.MaxBytesInFlight), MaxMemory: int64(o.MaxRequestMemory), MaxWait: o.MaxWait,
		MaxPool: o.MaxPool, MaxRequests: o.MaxRequests, Rate: o.RateLimit, Timeout: o.RequestTimeout,
	}
}
