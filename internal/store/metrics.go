package store

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

func (s *Store) register(reg prometheus.Registerer) {
	with := promauto.With(reg)
	gauge := func(name, help string, labels prometheus.Labels, value func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, value)
	}

	gauge("exemplar_db_up", "1 while runs go to the database, 0 while they go to the spool.", nil, func() float64 {
		if s.down.Load() {
			return 0
		}
		return 1
	})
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

	gauge("exemplar_spool_runs", "Runs that wait on disk for the database.", nil, func() float64 {
		runs, _ := s.spool.usage()
		return float64(runs)
	})
	gauge("exemplar_spool_bytes", "Disk space that the spool uses.", nil, func() float64 {
		_, bytes := s.spool.usage()
		return float64(bytes)
	})
	gauge("exemplar_spool_capacity_bytes", "Disk space that the spool may use.", nil,
		func() float64 { return float64(s.spool.limit) })
	s.spooled = with.NewCounter(prometheus.CounterOpts{
		Name: "exemplar_runs_spooled_total", Help: "Runs that went to the spool.",
	})
	s.pruned = with.NewCounter(prometheus.CounterOpts{
		Name: "exemplar_runs_pruned_total", Help: "Runs deleted for their age.",
	})
}
