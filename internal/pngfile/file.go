package pngfile

import (
	"encoding/binary"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"xfmount/internal/fault"
	"xfmount/internal/parallel"
)

const (
	bandTarget  = 64 << 10 // bytes; a band stays in the processor's cache while it is summed
	maxHeld     = 8 << 20  // bytes of bands that wait for the rest of them to be read
	maxStored   = 65535    // bytes in a stored deflate block
	storedExtra = 5        // a stored block's header
	trailerSize = chunkOverhead + storedExtra + 4 + chunkOverhead
)

// File is a PNG that is made as it is read. It is safe for concurrent use.
//
// Each band of rows is an IDAT chunk, so its CRC needs no other band, and each row
// is a stored deflate block. Only the Adler-32 at the end depends on the whole
// image; it is joined from the sums that the bands leave behind.
type File struct {
	header   Header
	preamble []byte
	stride   int // a row's bytes in the file
	bandRows int
	skipped  int // rows that the first band lacks, so that the others start in phase

	open    func() (Source, error)
	opening sync.Mutex
	source  Source
	bands   []band
	memory  atomic.Int64

	holding sync.Mutex
	held    []*band // oldest first
}

// band is the state of one IDAT chunk.
type band struct {
	sync.Mutex
	sum    adler
	summed bool
	chunk  *[]byte // set while a part of the band is expected to be read soon
	unread int
}

var chunkPool = sync.Pool{New: func() any { return new([]byte) }}

// New returns the PNG of an image. It calls open when pixels are first needed,
// and again after a failure.
func New(h Header, open func() (Source, error)) *File {
	f := &File{header: h, open: open}
	f.preamble = appendChunk(h.preamble(), "IDAT", []byte{0x78, 0x01}) // the zlib header
	line := 1 + h.rowBytes()
	f.stride = line + storedExtra*((line+maxStored-1)/maxStored)
	f.bandRows = max(4, bandTarget/f.stride&^3)
	f.skipped = -h.Phase & 3
	return f
}

func (f *File) bandCount() int { return (f.skipped + f.header.Height + f.bandRows - 1) / f.bandRows }

// firstRow and offset locate band i, or with the count of bands, the end of the last.
func (f *File) firstRow(i int) int { return min(max(i*f.bandRows-f.skipped, 0), f.header.Height) }

func (f *File) offset(i int) int64 {
	return int64(len(f.preamble)) + int64(i)*chunkOverhead + int64(f.firstRow(i))*int64(f.stride)
}

func (f *File) bandAt(offset int64) int {
	offset += int64(f.skipped*f.stride - len(f.preamble))
	return int(offset / int64(chunkOverhead+f.bandRows*f.stride))
}

// Size returns the file's length.
func (f *File) Size() int64 { return f.offset(f.bandCount()) + trailerSize }

// Header describes the image.
func (f *File) Header() Header { return f.header }

// Fill writes the image's pixels into rows, from the top.
func (f *File) Fill(rows [][]byte) error {
	if err := f.load(); err != nil {
		return err
	}
	f.source.Fill(rows, 0)
	return nil
}

// Memory returns how many bytes the file holds at the moment.
func (f *File) Memory() int64 { return int64(len(f.preamble)) + f.memory.Load() }

// Keeps adds to Memory what the source holds before it is opened.
func (f *File) Keeps(bytes int64) { f.memory.Add(bytes) }

func (f *File) load() error {
	f.opening.Lock()
	defer f.opening.Unlock()
	if f.bands != nil {
		return nil
	}
	source, err := f.open()
	if err != nil {
		return err
	}
	f.source, f.bands = source, make([]band, f.bandCount())
	f.memory.Add(source.Memory)
	return nil
}

// ReadAt makes the bands that p overlaps, on all cores.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	defer fault.Recover(&err)
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if offset >= f.Size() {
		return 0, io.EOF
	}
	end := min(offset+int64(len(p)), f.Size())
	bandsStart, bandsEnd := f.offset(0), f.offset(f.bandCount())
	if end > bandsStart {
		if err := f.load(); err != nil {
			return 0, err
		}
	}
	if offset < bandsStart {
		copy(p, f.preamble[offset:])
	}
	if from, to := max(offset, bandsStart), min(end, bandsEnd); from < to {
		first := f.bandAt(from)
		parallel.For(f.bandAt(to-1)-first+1, func(i int) {
			i += first
			start, stop := max(from, f.offset(i)), min(to, f.offset(i+1))
			f.readBand(i, p[start-offset:stop-offset], int(start-f.offset(i)))
			f.trim()
		})
	}
	if from := max(offset, bandsEnd); from < end {
		copy(p[from-offset:], f.trailer()[from-bandsEnd:])
	}
	if n = int(end - offset); n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *File) bandSize(i int) int { return int(f.offset(i+1) - f.offset(i)) }

func (f *File) readBand(i int, p []byte, from int) {
	b := &f.bands[i]
	b.Lock()
	defer b.Unlock()
	if b.chunk == nil && len(p) == f.bandSize(i) {
		f.render(i, p)
		return
	}
	f.hold(i)
	b.unread -= copy(p, (*b.chunk)[from:])
	if b.unread <= 0 {
		f.release(b)
	}
}

// hold makes a band and keeps it for the reads to come. The caller has locked it.
func (f *File) hold(i int) {
	b, size := &f.bands[i], f.bandSize(i)
	if b.chunk != nil {
		return
	}
	chunk := chunkPool.Get().(*[]byte)
	*chunk = slices.Grow((*chunk)[:0], size)[:size]
	f.render(i, *chunk)
	b.chunk, b.unread = chunk, size
	f.memory.Add(int64(size))
	f.holding.Lock()
	f.held = append(f.held, b)
	f.holding.Unlock()
}

// release forgets a band's bytes. The caller has locked it.
func (f *File) release(b *band) {
	if b.chunk == nil {
		return
	}
	f.memory.Add(-int64(len(*b.chunk)))
	chunkPool.Put(b.chunk)
	b.chunk = nil
	f.holding.Lock()
	f.held = slices.DeleteFunc(f.held, func(other *band) bool { return other == b })
	f.holding.Unlock()
}

// trim releases the oldest bands while too many are held. The caller has locked none.
func (f *File) trim() {
	for {
		f.holding.Lock()
		if len(f.held) <= max(2, maxHeld/(f.bandRows*f.stride)) {
			f.holding.Unlock()
			return
		}
		oldest := f.held[0]
		f.holding.Unlock()
		oldest.Lock()
		f.release(oldest)
		oldest.Unlock()
	}
}

// render writes band i's chunk and notes its sum. The caller has locked it.
func (f *File) render(i int, chunk []byte) {
	line := 1 + f.header.rowBytes()
	rows := make([][]byte, f.firstRow(i+1)-f.firstRow(i))
	for y := range rows {
		rows[y] = chunk[8+y*f.stride+storedExtra:][1:line:line]
	}
	f.source.Fill(rows, f.firstRow(i))
	var sum adler
	for y, row := range rows {
		sum = sum.join(adler{}, 1).join(sumBytes(row), len(row))
		frameLine(chunk[8+y*f.stride:][:f.stride], line)
	}
	sealChunk(chunk, "IDAT")
	f.bands[i].sum, f.bands[i].summed = sum, true
}

// frameLine makes stored blocks of a line of n bytes, which follows room for one
// block's header. The line's first byte is its filter, none.
func frameLine(out []byte, n int) {
	out[storedExtra] = 0
	for i := (n - 1) / maxStored; i >= 0; i-- {
		block, size := out[i*(storedExtra+maxStored):], min(maxStored, n-i*maxStored)
		if i > 0 {
			copy(block[storedExtra:], out[storedExtra+i*maxStored:][:size])
		}
		putStoredHeader(block, size)
	}
}

func putStoredHeader(block []byte, size int) {
	block[0] = 0
	binary.LittleEndian.PutUint16(block[1:], uint16(size))
	binary.LittleEndian.PutUint16(block[3:], ^uint16(size))
}

// lastBlock is an empty deflate block that ends the stream.
const lastBlock = "\x01\x00\x00\xff\xff"

// trailer ends the deflate stream and the file. A band that it has to make is
// held, since a read that overtook others is the usual reason.
func (f *File) trailer() []byte {
	sums := make([]adler, len(f.bands))
	parallel.For(len(sums), func(i int) {
		sums[i] = f.bandSum(i)
		f.trim()
	})
	sum := startOfStream
	for i, next := range sums {
		sum = sum.join(next, (f.firstRow(i+1)-f.firstRow(i))*(1+f.header.rowBytes()))
	}
	return ending(sum)
}

// ending is the last deflate block, the stream's checksum and the IEND chunk.
func ending(sum adler) []byte {
	return appendChunk(appendChunk(nil, "IDAT", be.AppendUint32([]byte(lastBlock), sum.checksum())), "IEND", nil)
}

func (f *File) bandSum(i int) adler {
	b := &f.bands[i]
	b.Lock()
	defer b.Unlock()
	if !b.summed {
		f.hold(i)
	}
	return b.sum
}
