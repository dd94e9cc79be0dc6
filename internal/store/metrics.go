package store

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct{ spooled, refused, damaged, pruned prometheus.Counter }

func newMetrics(reg prometheus.Registerer) metrics {
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(reg).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		spooled: counter("exemplar_runs_spooled_total", "Runs that went to the spool."),
		refused: counter("exemplar_spool_refused_total", "Runs that neither the database nor the spool took."),
		damaged: counter("exemplar_spool_damaged_total", "Spooled runs that were set aside as damaged."),
		pruned:  counter("exemplar_runs_pruned_total", "Runs deleted for their age."),
	}
}

func (s *Store) registerGauges(reg prometheus.Registerer) {
	with := promauto.With(reg)
	gauge := func(name, help string, labels prometheus.Labels, value func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, value)
	}
	flag := func(name, help string, isSet func() bool) {
		gauge(name, help, nil, func() float64 {
			if isSet() {
				return 1
			}
			return 0
		})
	}

	flag("exemplar_db_up", "1 while runs go to the database, 0 while they go to the spool.", s.takesRuns)
	flag("exemplar_db_readable", "1 while the database answers reads.", s.reads.isOpen)
	const connections = "Connections in the database pool."
	gauge("exemplar_db_connections", connections, prometheus.Labels{"state": "in_use"},
		func() float64 { return float64(s.pool.Stat().AcquiredConns()) })
	gauge("exemplar_db_connections", connections, prometheus.Labels{"state": "idle"},
		func() float64 { return float64(s.pool.Stat().IdleConns()) })
	gauge("exemplar_db_connections_max", "The size that the database pool may grow to.", nil,
		func() float64 { return float64(s.pool.Stat().MaxConns()) })
	with.NewCounterFunc(prometheus.CounterOpts{
		Name: "exemplar_db_wait_seconds_total", Help: "Time spent waiting for a database connection.",
	}, func() float64 { return s.pool.Stat().EmptyAcquireWaitTime().Seconds() })

	flag("exemplar_spool_writable", "1 while a file can be written to the spool's disk.",
		func() bool { return !s.spool.Load().broken.Load() })
	gauge("exemplar_spool_runs", "Runs that wait on disk for the database.", nil, func() float64 {
		runs, _ := s.spool.Load().usage()
		return float64(runs)
	})
	gauge("exemplar_spool_bytes", "Disk space that the spool uses.", nil, func() float64 {
		_, bytes := s.spool.Load().usage()
		return float64(bytes)
	})
	gauge("exemplar_spool_capacity_bytes", "Disk space that the spool may use.", nil,
		func() float64 { return float64(s.opts.SpoolBytes) })
	gauge("exemplar_spool_stranded_runs", "Runs on disk that were spooled for another database.", nil,
		func() float64 { return float64(s.spool.Load().stranded.Load()) })
}
