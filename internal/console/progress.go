package console

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// barDelay keeps bars away from work that is over before anyone waits.
const barDelay = 250 * time.Millisecond

// IsTerminal reports whether a person is at the other end of a stream.
func IsTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress is a bar. It appears only if the work takes a while.
type Progress struct {
	console *Console
	label   string
	timer   *time.Timer

	mu          sync.Mutex
	done, total int64
	ended       bool
	bars        *mpb.Progress
	bar         *mpb.Bar
	plain       io.Writer // the console's output before the bar took it over
}

// Progress starts a bar. The caller ends it. Until it is given a total, it shows only that time passes.
func (c *Console) Progress(label string) *Progress {
	p := &Progress{console: c, label: label}
	if c.terminal && c.level <= slog.LevelInfo {
		p.timer = time.AfterFunc(barDelay, p.show)
	}
	return p
}

func (p *Progress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	p.console.mu.Lock()
	defer p.console.mu.Unlock()
	p.plain = p.console.out
	p.bars = mpb.New(mpb.WithOutput(p.plain), mpb.WithWidth(40))
	p.bar = p.bars.AddBar(0, mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.Name(p.label+" ")),
		mpb.BarFillerMiddleware(onlyWithTotal),
		mpb.AppendDecorators(decor.Any(percentage), decor.Elapsed(decor.ET_STYLE_GO, decor.WCSyncSpace)))
	p.console.out = p.bars // messages appear above the bar
	p.draw()
}

func onlyWithTotal(bar mpb.BarFiller) mpb.BarFiller {
	return mpb.BarFillerFunc(func(w io.Writer, s decor.Statistics) error {
		if s.Total == 0 {
			return nil
		}
		return bar.Fill(w, s)
	})
}

func percentage(s decor.Statistics) string {
	if s.Total == 0 {
		return "..."
	}
	return fmt.Sprintf("%d %%", 100*s.Current/s.Total)
}

// Set tells how much of the work is done.
func (p *Progress) Set(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
	p.draw()
}

// Add tells of more work done, and of more work found.
func (p *Progress) Add(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = p.done+done, p.total+total
	p.draw()
}

func (p *Progress) draw() {
	if p.bar != nil && !p.ended {
		p.bar.SetTotal(p.total, false)
		p.bar.SetCurrent(p.done)
	}
}

// End removes the bar.
func (p *Progress) End() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended && p.bar != nil {
		p.console.mu.Lock()
		defer p.console.mu.Unlock()
		p.bar.Abort(true)
		p.bars.Wait()
		p.console.out = p.plain
	}
	p.ended = true
}
