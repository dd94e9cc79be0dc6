package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/model/turns"
	"exemplar/internal/problem"
	"exemplar/internal/registry"
	"exemplar/internal/train"
)

// ListModels returns the tenant's networks.
func (s *Server) ListModels(w http.ResponseWriter, r *http.Request) {
	all, err := s.backend.Networks.List(r.Context(), callOf(r).tenant)
	var list api.ModelList
	for _, n := range all {
		list.Models = append(list.Models, describe(n))
	}
	s.reply(w, r, http.StatusOK, list, err)
}

// GetModel returns one network.
func (s *Server) GetModel(w http.ResponseWriter, r *http.Request, version api.Version) {
	n, err := s.backend.Networks.Get(r.Context(), callOf(r).tenant, version)
	s.reply(w, r, http.StatusOK, describe(n), err)
}

// DeleteModel deletes a network.
func (s *Server) DeleteModel(w http.ResponseWriter, r *http.Request, version api.Version) {
	s.reply(w, r, http.StatusNoContent, nil, s.backend.Networks.Delete(r.Context(), callOf(r).tenant, version))
}

// ActivateModel makes a network the one that ranks.
func (s *Server) ActivateModel(w http.ResponseWriter, r *http.Request, version api.Version) {
	n, err := s.backend.Networks.Activate(r.Context(), callOf(r).tenant, version)
	s.reply(w, r, http.StatusOK, describe(n), err)
}

// DeactivateModel returns the tenant to the shipped network.
func (s *Server) DeactivateModel(w http.ResponseWriter, r *http.Request) {
	s.reply(w, r, http.StatusNoContent, nil, s.backend.Networks.Deactivate(r.Context(), callOf(r).tenant))
}

// CancelModel stops a training.
func (s *Server) CancelModel(w http.ResponseWriter, r *http.Request, version api.Version) {
	n, err := s.backend.Networks.Cancel(r.Context(), callOf(r).tenant, version)
	s.reply(w, r, http.StatusOK, describe(n), err)
}

// ExportModel sends a network's file.
func (s *Server) ExportModel(w http.ResponseWriter, r *http.Request, version api.Version) {
	file, err := s.backend.Networks.Export(r.Context(), callOf(r).tenant, version)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="network-%d.mlp"`, version))
	send(w, http.StatusOK, "application/octet-stream", file)
}

// ImportModel stores a network's file.
func (s *Server) ImportModel(w http.ResponseWriter, r *http.Request) {
	var n registry.Network
	file, err := s.readBody(r)
	if err == nil {
		n, err = s.backend.Networks.Import(r.Context(), callOf(r).tenant, file)
	}
	s.reply(w, r, http.StatusCreated, describe(n), err)
}

// TrainModel queues a training.
func (s *Server) TrainModel(w http.ResponseWriter, r *http.Request) {
	var n registry.Network
	training, err := s.readTraining(r)
	if err == nil {
		n, err = s.backend.Networks.Train(r.Context(), callOf(r).tenant, training)
	}
	s.reply(w, r, http.StatusAccepted, describe(n), err)
}

func (s *Server) readTraining(r *http.Request) (registry.Training, error) {
	var in struct {
		api.Training
		Problems jsontext.Value `json:"problems"` // decoded one at a time, to stop at the limit
	}
	if err := s.readJSON(r, &in); err != nil {
		return registry.Training{}, err
	}
	t := registry.Training{Label: in.Label, Seed: in.Seed}
	var err error
	switch kind := in.Problems.Kind(); {
	case in.FromRuns && (len(in.Problems) == 0 || kind == 'n'):
		t.Problems, err = s.problemsFromRuns(r, t.Seed)
	case !in.FromRuns && kind == '[':
		t.Problems, err = readProblems(r.Context(), in.Problems)
	default:
		err = refuse(http.StatusBadRequest, `problems: send either an array of them, or "from_runs": true`)
	}
	return t, err
}

// readProblems takes each element as `exemplar train` takes a line of its file.
func readProblems(ctx context.Context, array jsontext.Value) ([]problem.Problem, error) {
	if err := array.Compact(); err != nil {
		return nil, err
	}
	var problems []problem.Problem
	dec := jsontext.NewDecoder(bytes.NewBuffer(array))
	for _, err := dec.ReadToken(); err == nil && dec.PeekKind() != ']'; {
		if len(problems) == registry.MaxProblems {
			return nil, &apijson.TooLargeError{Field: "problems", Reason: fmt.Sprintf("holds more than %d; send fewer", registry.MaxProblems)}
		}
		if err := turns.Yield(ctx); err != nil {
			return nil, err
		}
		line, err := dec.ReadValue()
		if err != nil {
			return nil, err
		}
		one, err := problem.Parse(line)
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "problems[%d]: %s", len(problems), err)
		}
		if first := slices.IndexFunc(problems, func(p problem.Problem) bool { return p.ID == one.ID }); first >= 0 {
			return nil, refuse(http.StatusBadRequest, "problems[%d]: repeats problems[%d]; remove it, or give each its own id", len(problems), first)
		}
		problems = append(problems, one)
	}
	return problems, nil
}

func (s *Server) problemsFromRuns(r *http.Request, seed int64) ([]problem.Problem, error) {
	set := registry.RunSet{Seed: seed}
	err := s.backend.Store.EachLabelled(r.Context(), callOf(r).tenant, registry.MaxRuns, s.runCharge(r), func(stored api.Run) error {
		run, err := lessonOf(stored)
		if err == nil { // a run that an earlier release accepted and this one would not is left out
			set.Add(run)
		}
		return nil
	})
	return set.Problems(), err
}

func lessonOf(stored api.Run) (registry.Run, error) {
	in, err := apijson.Decode(stored.Request, math.MaxInt)
	if err != nil {
		return registry.Run{}, err
	}
	req, err := apijson.Request(in.RankRequest, time.Time{})
	if err != nil {
		return registry.Run{}, err
	}
	if len(req.Examples) != len(stored.Response.Ranking) {
		return registry.Run{}, errors.New("its request and its reply hold different cases")
	}
	run := registry.Run{Request: req, Shown: make([]string, len(req.Examples))}
	for _, entry := range stored.Response.Ranking {
		run.Shown[entry.Index] = entry.Text
		if entry.Failed.Failed {
			run.Failed = append(run.Failed, entry.Index)
		}
	}
	if feedback := stored.Feedback; feedback != nil && feedback.Passed {
		run.Solution = feedback.Solution
	}
	return run, nil
}

func describe(n registry.Network) api.Model {
	m := api.Model{
		Version: n.Version, Status: api.ModelStatus(n.Status), Active: n.Active, Embedding: n.Embedding,
		Problems: n.Problems, Labelled: n.Labelled, Failure: n.Failure, CreatedAt: n.CreatedAt, FinishedAt: n.FinishedAt,
	}
	if r := n.Report; r != nil {
		estimate := func(e train.Estimate) api.Estimate { return api.Estimate{Mean: e.Mean, SE: e.SE, N: e.N} }
		m.Report = &api.Report{
			Label: r.Label, Against: api.ReportAgainst(cmp.Or(r.Against, train.Perplexity)), Problems: r.Problems, Cases: r.Cases,
			MLP: estimate(r.MLP), Free: estimate(r.Free), Difference: estimate(r.Difference),
		}
	}
	return m
}
