package console

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
)

func TestLogLinesArePlainAndHarmless(t *testing.T) {
	var out strings.Builder
	log := New(&out, slog.LevelInfo).Logger()
	log.Debug("hidden")
	log.Info("mounted")
	log.With("archive", "a.archive").Warn("skipped", "file", "x\x1b[2J\n.mesh", "cause", errors.New("cut short"))
	want := "mounted\n" + `warning: x\x1b[2J\n.mesh: skipped: cut short (archive a.archive)` + "\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestMessagesPassWhileABarIsShown(t *testing.T) {
	var out strings.Builder
	c := New(&out, slog.LevelInfo)
	bar := c.Progress("Packing")
	if bar.timer != nil {
		t.Error("a bar is due although this is no terminal")
	}
	bar.show()
	bar.Set(1, 2)
	bar.End()
	c.Logger().Info("after")
	if !strings.HasSuffix(out.String(), "after\n") {
		t.Errorf("got %q", out.String())
	}
}
