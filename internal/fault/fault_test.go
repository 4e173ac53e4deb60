package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestKindSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("a.mesh: %w", Malformedf("cut short: %w", io.ErrUnexpectedEOF))
	if KindOf(err) != Malformed || !errors.Is(err, Malformed) || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%v lost its kind or its cause", err)
	}
	if got := KindOf(io.ErrClosedPipe); got != IO {
		t.Errorf("a system error has kind %q", got)
	}
}

func TestPanicBecomesBug(t *testing.T) {
	err := func() (err error) {
		defer Recover(&err)
		panic("oops")
	}()
	if KindOf(err) != Bug {
		t.Errorf("got %v, want a bug", err)
	}
}
