// Package console writes logs and progress bars for people.
package console

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"xfmount/internal/printable"
)

// Console is where everything but a command's results goes.
type Console struct {
	terminal bool
	level    slog.Level

	mu     sync.Mutex
	out    io.Writer
	hidden []string // topics
	folder string   // left out of file names
}

// New returns a console that shows messages from a level up. It draws bars only on a terminal.
func New(out io.Writer, level slog.Level) *Console {
	return &Console{out: out, level: level, terminal: IsTerminal(out)}
}

// Logger returns a logger that writes one plain line per message.
func (c *Console) Logger() *slog.Logger { return slog.New(handler{console: c}) }

// Hide drops the later messages whose attribute "topic" has this value.
func (c *Console) Hide(topic string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hidden = append(c.hidden, topic)
}

// NameFilesFrom makes later messages name the files in a folder without it.
func (c *Console) NameFilesFrom(folder string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.folder = folder + "/"
}

type handler struct {
	console *Console
	attrs   []slog.Attr
}

func (h handler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.console.level }

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.console, slices.Concat(h.attrs, attrs)}
}

func (h handler) WithGroup(string) slog.Handler { return h }

// Handle writes "warning: FILE: message: CAUSE (key value, ...)".
func (h handler) Handle(_ context.Context, r slog.Record) error {
	c := h.console
	c.mu.Lock()
	defer c.mu.Unlock()
	text, details, hidden := r.Message, []string{}, false
	add := func(a slog.Attr) bool {
		switch a.Key {
		case "topic":
			hidden = slices.Contains(c.hidden, a.Value.String())
		case "file":
			text = strings.TrimPrefix(a.Value.String(), c.folder) + ": " + text
		case "cause", "error", "err":
			text += ": " + a.Value.String()
		default:
			details = append(details, a.Key+" "+a.Value.String())
		}
		return true
	}
	for _, a := range h.attrs {
		add(a)
	}
	if r.Attrs(add); hidden {
		return nil
	}
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	switch {
	case r.Level >= slog.LevelError:
		text = "error: " + text
	case r.Level >= slog.LevelWarn:
		text = "warning: " + text
	}
	_, err := fmt.Fprintln(c.out, printable.Line(text))
	return err
}
