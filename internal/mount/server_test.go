package mount

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"testing"

	"xfmount/internal/toygame"
	"xfmount/vfs"
)

// serverVariable makes the test binary a server, and holds its setup as JSON.
// A process that served its own mount could deadlock, for instance in a page fault.
const serverVariable = "XFMOUNT_TEST_SERVER"

// setup says what a server mounts, and where.
type setup struct {
	Archive string
	Point   string
	Overlay string
	Cache   int64
}

// request is a line on a server's standard input, and reply a line on its output.
type request struct {
	Do    string
	Files map[string][]byte
}

type reply struct {
	Error  string
	Report vfs.Report
	// Heap is the live heap in bytes.
	Heap       uint64
	Goroutines int
	OpenFiles  int
}

func TestMain(m *testing.M) {
	if argument := os.Getenv(serverVariable); argument != "" {
		if err := runServer(argument); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	slog.SetLogLoggerLevel(slog.LevelWarn)
	m.Run()
}

// runServer does what the command line does: it mounts, waits for the end and packs.
// It ignores interrupts, and unmounts when its input ends.
func runServer(argument string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	var s setup
	if err := json.Unmarshal([]byte(argument), &s); err != nil {
		return err
	}
	game, err := toygame.Open(s.Archive)
	if err != nil {
		return err
	}
	tree, err := vfs.New(game, vfs.Options{Overlay: s.Overlay, CacheSize: s.Cache})
	if err != nil {
		return err
	}
	m, err := Start(tree, s.Point, Options{Name: "test"})
	if err != nil {
		return err
	}
	unmounted := make(chan error, 1)
	go func() {
		answerRequests(m, game)
		unmounted <- m.Unmount()
	}()
	m.Wait()
	select {
	case err = <-unmounted:
	default:
	}
	var last reply
	if s.Overlay != "" && err == nil {
		last.Report, err = tree.Pack(context.Background(), nil)
	}
	return errors.Join(err, tree.Close(), json.NewEncoder(os.Stdout).Encode(last))
}

func answerRequests(m *Mount, game *toygame.Game) {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for answer := (reply{}); out.Encode(answer) == nil; { // the first says that the mount is ready
		var asked request
		err := in.Decode(&asked)
		if err != nil {
			return
		}
		switch answer = (reply{}); asked.Do {
		case "pack":
			answer.Report, err = m.core.tree.Pack(context.Background(), nil)
		case "replace":
			err = game.Replace(asked.Files)
		case "measure":
			var memory runtime.MemStats
			runtime.GC()
			runtime.GC() // empties the pools
			runtime.ReadMemStats(&memory)
			answer.Heap, answer.Goroutines = memory.HeapAlloc, runtime.NumGoroutine()
			answer.OpenFiles = len(m.core.handles.names(func(*handle) bool { return true }))
		}
		if err != nil {
			answer.Error = err.Error()
		}
	}
}
