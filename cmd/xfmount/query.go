package main

import (
	"context"
	"errors"
	"log/slog"

	"xfmount/internal/console"
	"xfmount/internal/inspect"
	"xfmount/internal/query"
	"xfmount/internal/schema"
	"xfmount/vfs/cyberpunk"
)

// queryCache is small because a query reads each resource once.
const queryCache = 16 << 20

// querySession is a session for looking inside resources.
type querySession struct {
	*session
	query.Source
	bar        *console.Progress
	unreadable int
}

func (a *app) openQuery(r request, label string) (q *querySession, err error) {
	r.show, r.cache = []string{"raw"}, min(r.cache, queryCache)
	q = &querySession{}
	if q.session, err = a.open(r); err != nil {
		return nil, err
	}
	q.bar = a.console.Progress(label)
	q.Source = query.Source{Tree: q.FS, Progress: q.bar.Add, Unreadable: func(path string, err error) {
		q.unreadable++
		slog.Warn("could not be read in full", "file", path, "cause", err)
	}}
	if q.Options, err = q.inspectOptions(); err != nil {
		q.end(&err)
	}
	return q, err
}

func (q *querySession) end(err *error) {
	q.bar.End()
	q.session.end(err)
}

// inspectOptions makes JSON paths and names come out as they do in the session's siblings.
func (s *session) inspectOptions() (options inspect.Options, err error) {
	if b, ok := s.backend.(*cyberpunk.Backend); ok {
		options.Names = b.PathOf
		options.Types, err = schema.Load(b.Setup().Types...)
	}
	return options, err
}

// needCyberpunk refuses a command that can look only inside CR2W resources.
func (s *session) needCyberpunk(command string) error {
	if _, ok := s.backend.(*cyberpunk.Backend); !ok {
		return errors.New(command + " works on Cyberpunk 2077's resources only; for this game, use grep on a mount's .json files")
	}
	return nil
}

// resources returns the listed resources that match.
func (q *querySession) resources(ctx context.Context, globs []string) ([]string, error) {
	files, err := q.choose(ctx, globs)
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths, err
}
