package oodle

import (
	"errors"
	"io/fs"
	"testing"
	"testing/synctest"
	"time"

	"xfmount/internal/kark"
)

var _ kark.Codec = (*Library)(nil)

// standInsVariable passes the folder of stand-in DLLs to the tests under Wine.
const standInsVariable = "XFMOUNT_OODLE_STAND_INS"

// fake is a DLL that takes a second for each byte that it decodes.
type fake struct {
	events  chan string
	refusal error
}

func (f *fake) load(string) (*module, error) {
	if f.refusal != nil {
		return nil, f.refusal
	}
	f.events <- "load "
	return &module{
		decompress: func(dst, _ []byte) int64 {
			time.Sleep(time.Duration(len(dst)) * time.Second)
			f.events <- "decode "
			return int64(len(dst))
		},
		unload: func() { f.events <- "unload " },
	}, nil
}

func (f *fake) expect(t *testing.T, want string) {
	t.Helper()
	synctest.Wait()
	got := ""
	for len(f.events) > 0 {
		got += <-f.events
	}
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func openFake(t *testing.T) (*Library, *fake) {
	f := &fake{events: make(chan string, 10)}
	l, err := open("fake.dll", f.load)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	f.expect(t, "load ")
	return l, f
}

func decodeFor(l *Library, d time.Duration) error {
	return l.Decode(make([]byte, d/time.Second), []byte{0})
}

func TestReleasedOnlyWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, f := openFake(t)
		if err := decodeFor(l, 3*idleTime); err != nil {
			t.Fatal(err)
		}
		time.Sleep(idleTime / 2)
		f.expect(t, "decode ")
		time.Sleep(idleTime)
		f.expect(t, "unload ")

		f.refusal = errors.New("the file has changed")
		if err := decodeFor(l, time.Second); !errors.Is(err, f.refusal) {
			t.Errorf("the file is not checked again: error %v", err)
		}
		f.refusal = nil
		if err := decodeFor(l, time.Second); err != nil {
			t.Error(err)
		}
		f.expect(t, "load decode ")
	})
}

func TestCloseLetsACallFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, f := openFake(t)
		time.AfterFunc(time.Second, l.Close)
		if err := decodeFor(l, 2*time.Second); err != nil {
			t.Error(err)
		}
		f.expect(t, "decode unload ")
		if err := decodeFor(l, time.Second); !errors.Is(err, fs.ErrClosed) {
			t.Errorf("a call after Close: error %v", err)
		}
	})
}
