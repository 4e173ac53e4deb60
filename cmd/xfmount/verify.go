package main

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"xfmount/internal/fault"
	"xfmount/internal/filetype"
	"xfmount/internal/inspect"
	"xfmount/internal/query"
	"xfmount/vfs/cyberpunk"
	"xfmount/vfs/frostbite"
)

// verdict is the result for one entry, or for an archive's index.
type verdict struct {
	Source string `json:"source"`
	Path   string `json:"path"`
	// Result is "ok", "bad", or "absent" for a part of a game that is not installed.
	Result string `json:"result"`
	// Kind is the kind of failure, and Cause the failure.
	Kind  fault.Kind `json:"kind,omitempty"`
	Cause string     `json:"cause,omitempty"`
	SHA1  bool       `json:"sha1"`
	Notes []string   `json:"notes,omitempty"`
}

func newVerdict(source, path string, hasSHA1 bool, err error) verdict {
	v := verdict{Source: source, Path: path, Result: "ok", SHA1: hasSHA1}
	v.fail(err)
	return v
}

func (v *verdict) fail(err error) {
	if err != nil && v.Cause == "" {
		v.Result, v.Kind, v.Cause = "bad", fault.KindOf(err), err.Error()
	}
}

func (a *app) verifyCommand() *cobra.Command {
	r := request{compareCodecs: true}
	cmd := &cobra.Command{
		Use:   "verify SOURCE...",
		Short: "Check every entry's checksums and streams",
		Long: `Check each index against its checksum, and each entry's SHA-1, compressed streams and
CR2W checksums. Notes tell of oddities that JSON cannot show, and that working mods have too.
With -q, only the bad entries are printed.

With --oodle, every stream is decoded by both the game's DLL and the built-in codec.`,
		Example: `  xfmount verify MyMod.archive
  xfmount verify -q game
  xfmount verify --oodle auto MyMod.archive`,
		Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, sources []string) (err error) {
			r.sources = sources
			q, err := a.openQuery(r, "Verifying")
			if err != nil {
				return err
			}
			defer q.end(&err)
			return a.verify(cmd.Context(), q)
		},
	}
	r.registerForResources(cmd.Flags())
	return cmd
}

func (a *app) verify(ctx context.Context, q *querySession) error {
	out := results[verdict]{app: a, bar: q.bar, print: func(v verdict) { v.print(a.stdout) }}
	var mu sync.Mutex
	var batch []verdict // of one source, gathered so that they come out in order
	var bad, withSHA1, entries, notes int
	flush := func() {
		slices.SortStableFunc(batch, func(a, b verdict) int { return cmp.Compare(a.Path, b.Path) })
		for _, v := range batch {
			if a.json || !a.quiet || v.Result == "bad" {
				_ = out.add(v) // it never fails
			}
		}
		batch = batch[:0]
	}
	err := q.verifyAll(ctx, func(v verdict) {
		mu.Lock()
		defer mu.Unlock()
		if len(batch) > 0 && batch[0].Source != v.Source {
			flush()
		}
		if batch = append(batch, v); v.Result == "bad" {
			bad++
		} else if v.SHA1 {
			withSHA1++
		}
		if notes += len(v.Notes); v.Path != "" {
			entries++
		}
	})
	flush()
	if err = cmp.Or(err, out.finish()); err != nil {
		return err
	}
	if !a.json {
		printLine(a.stdout, "checked %s, %d with a SHA-1: %d bad", count(entries, "resource"), withSHA1, bad)
	}
	if notes > 0 {
		slog.Info("a note needs no action unless the mod misbehaves: working mods have such oddities too")
	}
	if bad > 0 {
		return partialErrorf("%d bad: mend the file, download the mod again, or let the game's launcher repair it", bad)
	}
	return nil
}

func (q *querySession) verifyAll(ctx context.Context, report func(verdict)) error {
	if b, ok := q.backend.(*frostbite.Backend); ok {
		return b.Verify(ctx, func(found frostbite.Verdict) {
			v := newVerdict(found.TOC, cmp.Or(found.Path, found.Bundle), found.HasSHA1, found.Err)
			if found.Missing {
				v.Result = "absent"
			}
			q.bar.Set(int64(found.Done), int64(found.Total))
			report(v)
		})
	}
	return q.backend.(*cyberpunk.Backend).Verify(ctx, func(found cyberpunk.Verdict) {
		v := newVerdict(found.Archive, found.Path, found.HasSHA1, found.Err)
		if found.Content != nil {
			v.fail(v.lookInside(found, q.Options))
		}
		q.bar.Set(int64(found.Done), int64(found.Total))
		report(v)
	})
}

func (v *verdict) lookInside(found cyberpunk.Verdict, options inspect.Options) (err error) {
	defer fault.Recover(&err)
	file, err := query.OpenCR2W(found.Content)
	if err != nil {
		return err
	} else if file == nil {
		head := make([]byte, filetype.HeadSize)
		n, _ := found.Content.ReadAt(head, 0) // it has just been read whole
		if err := filetype.Mistaken(found.Path, head[:n]); err != nil {
			return fault.Malformedf("%v", err)
		}
		return nil
	}
	for _, finding := range inspect.Verify(file, options) {
		text := strings.TrimPrefix(finding.Path+": "+finding.Message, ": ")
		if finding.Damage && err == nil {
			err = fault.Malformedf("%s", text)
		} else {
			v.Notes = append(v.Notes, text)
		}
	}
	return err
}

func (v verdict) print(out io.Writer) {
	if name := v.Source + ": " + cmp.Or(v.Path, "index"); v.Result == "bad" {
		printLine(out, "BAD     %s: %s (%s)", name, v.Cause, v.Kind)
	} else {
		printLine(out, "%-7s %s", v.Result, name)
	}
	for _, note := range v.Notes {
		printLine(out, "        note: %s", note)
	}
}
