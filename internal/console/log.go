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

	mu   sync.Mutex
	out  io.Writer
	edit func(line string) string
}

// New returns a console that shows messages from a level up. It draws bars only on a terminal.
func New(out io.Writer, level slog.Level) *Console {
	return &Console{out: out, level: level, terminal: IsTerminal(out)}
}

// Logger returns a logger that writes one plain line per message.
func (c *Console) Logger() *slog.Logger { return slog.New(handler{console: c}) }

// EditLines passes each later message through edit, which returns "" to drop it.
func (c *Console) EditLines(edit func(line string) string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.edit = edit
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
	text, details := r.Message, []string{}
	add := func(a slog.Attr) bool {
		switch a.Key {
		case "file":
			text = a.Value.String() + ": " + text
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
	r.Attrs(add)
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	switch {
	case r.Level >= slog.LevelError:
		text = "error: " + text
	case r.Level >= slog.LevelWarn:
		text = "warning: " + text
	}
	h.console.mu.Lock()
	defer h.console.mu.Unlock()
	if edit := h.console.edit; edit != nil {
		if text = edit(text); text == "" {
			return nil
		}
	}
	_, err := fmt.Fprintln(h.console.out, printable.Line(text))
	return err
}
