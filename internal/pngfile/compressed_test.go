package pngfile

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"testing"
	"time"

	"xfmount/internal/fault"
)

// tall has about forty strips.
var tall = Header{Width: 1000, Height: 10001, Layout: RGBA, Phase: 1}

func filled(h Header, fill func(rows [][]byte, y int)) *File {
	return New(h, func() (Source, error) { return Source{Fill: fill}, nil })
}

func TestCompressedBytesDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	f, pix, _ := noise(Header{Width: 1000, Height: 1501, Layout: RGBA, Phase: 1})
	for i := range pix {
		pix[i] &= 3 // or nothing would be compressed
	}
	var files [3]bytes.Buffer
	for i, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		if err := f.WriteCompressed(&files[i]); err != nil || !bytes.Equal(files[i].Bytes(), files[0].Bytes()) {
			t.Errorf("%d cores give other bytes than one (%v)", cores, err)
		}
	}
	checkPixels(t, files[0].Bytes(), pix)
}

func TestASlowStripHoldsUpNoCore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	thirdStarted := make(chan struct{})
	announce := sync.OnceFunc(func() { close(thirdStarted) })
	f := filled(tall, func(_ [][]byte, y int) {
		if y*tall.rowBytes() > 2*stripTarget {
			announce()
		} else if y == 0 {
			select {
			case <-thirdStarted:
			case <-time.After(time.Minute):
				t.Error("the third strip waits for the first")
			}
		}
	})
	if err := f.WriteCompressed(io.Discard); err != nil {
		t.Error(err)
	}
}

// fullDisk takes the start of a PNG, and no pixels.
type fullDisk struct{}

func (fullDisk) Write(p []byte) (int, error) {
	if bytes.HasPrefix(p, []byte(signature)) {
		return len(p), nil
	}
	return 0, io.ErrShortWrite
}

func TestCompressingStopsAtAFailure(t *testing.T) {
	f, _, made := noise(tall)
	if err := f.WriteCompressed(fullDisk{}); !errors.Is(err, io.ErrShortWrite) || made.Load()*int64(tall.rowBytes()) > maxAhead*stripTarget {
		t.Errorf("a full disk gives %v, after %d rows", err, made.Load())
	}
	broken := filled(tall, func([][]byte, int) { panic("broken") })
	if err := broken.WriteCompressed(io.Discard); !errors.Is(err, fault.Bug) {
		t.Errorf("a panic in the source gives %v", err)
	}
}
