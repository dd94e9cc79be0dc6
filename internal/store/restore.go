package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	neturl "net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"exemplar/internal/store/queries"
)

// pg_dump ends a whole dump with this, a few lines before its last byte.
const (
	dumpTrailer       = "-- PostgreSQL database dump complete"
	dumpTrailerWithin = 512
)

// Restore loads a plain SQL file from pg_dump into an empty database, whole or
// not at all, and brings its schema up to date. It needs psql.
func Restore(ctx context.Context, url, path string) error {
	dump, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dump.Close()
	if err := checkWhole(dump); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := checkEmpty(ctx, url); err != nil {
		return err
	}
	psql, err := clientCommand(ctx, "psql", url,
		"--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse", "--file=-")
	if err != nil {
		return err
	}
	var complaint strings.Builder
	psql.Stdin, psql.Stderr = dump, &complaint
	if err := psql.Run(); err != nil {
		return fmt.Errorf("nothing was restored: psql: %w: %s", err, strings.Join(strings.Fields(complaint.String()), " "))
	}
	_, err = Migrate(ctx, url)
	return err
}

// checkWhole is needed because psql takes a dump that stops short for a whole one.
func checkWhole(dump *os.File) error {
	info, err := dump.Stat()
	if err != nil {
		return err
	}
	tail, err := io.ReadAll(io.NewSectionReader(dump, max(info.Size()-dumpTrailerWithin, 0), dumpTrailerWithin))
	if err == nil && !bytes.Contains(tail, []byte(dumpTrailer)) {
		return errors.New("it is cut short, compressed, or not plain SQL from pg_dump")
	}
	return err
}

// checkEmpty is needed because tables that exist would refuse some of a dump's rows.
func checkEmpty(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	used, err := queries.New(conn).HasSchema(ctx)
	if used {
		return errors.New("the database is not empty; restore into a new --data-dir, or a database that the service has not yet used")
	}
	return err
}

// pgxParameter matches the settings that only this program's driver knows.
var pgxParameter = regexp.MustCompile(`^(pool_.*|default_query_exec_mode|.*_cache_capacity)$`)

// clientCommand prepares one of Postgres's client programs. The password goes
// in the environment, since other users can read a command line.
func clientCommand(ctx context.Context, program, url string, args ...string) (*exec.Cmd, error) {
	target, err := neturl.Parse(url)
	if err != nil || target.Scheme == "" {
		return nil, errors.New("write the database URL as postgres://user:password@host:5432/name")
	}
	query := target.Query()
	password, hasPassword := target.User.Password()
	if hasPassword {
		target.User = neturl.User(target.User.Username())
	} else {
		password = query.Get("password")
	}
	for name := range query {
		if name == "password" || pgxParameter.MatchString(name) {
			query.Del(name)
		}
	}
	target.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	cmd := exec.CommandContext(ctx, program, append(args, "--dbname="+target.String())...)
	if password != "" {
		cmd.Env = append(os.Environ(), "PGPASSWORD="+password)
	}
	return cmd, nil
}
