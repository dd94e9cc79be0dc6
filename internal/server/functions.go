package server

import (
	"context"
	"net/http"

	"exemplar/api"
	"exemplar/internal/apijson"
	"exemplar/internal/intake"
	"exemplar/internal/suite"
)

const functionsRoute = "POST /functions"

// ListFunctions returns the functions in some files.
func (s *Server) ListFunctions(w http.ResponseWriter, r *http.Request) {
	list, err := s.listFunctions(r)
	s.reply(w, r, http.StatusOK, list, err)
}

func (s *Server) listFunctions(r *http.Request) (list api.FunctionList, err error) {
	body, err := s.readBody(r)
	if err != nil {
		return list, err
	}
	var in api.FileList
	if err := apijson.Unmarshal(body, &in); err != nil {
		return list, err
	}
	if in.Files == nil {
		return list, refuse(http.StatusBadRequest, "files: is required")
	}
	files, err := intake.Files(in.Files)
	if err != nil {
		return list, err
	}
	found, err := whileParsing(r, in.Files, nil, func(ctx context.Context) ([]suite.Function, error) {
		return s.backend.Suites.Functions(ctx, callOf(r).tenant, files)
	})
	for _, f := range found {
		list.Functions = append(list.Functions, api.Function{
			Name: f.Name, Path: f.Path, Line: f.Line, Language: f.Language, Defined: f.Defined, Tested: f.Tested,
		})
	}
	return list, intake.Invalid(err)
}
