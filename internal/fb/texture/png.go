package texture

import (
	"fmt"
	"io"

	"xfmount/internal/fault"
	"xfmount/internal/pixel"
	"xfmount/internal/pngfile"
)

// Texture is a header with its pixels.
type Texture struct {
	Header
	Pixels interface {
		io.ReaderAt
		Size() int64
	}
	// Tail is set if Pixels is only the end of the chunk.
	Tail bool
}

// shown is the mip that the PNG shows: the largest of which all bytes are there.
type shown struct {
	shape
	mip int
	// missing is how many bytes of the chunk come before the pixels that are there.
	missing int64
}

func (t Texture) shown() (shown, error) {
	shape, err := t.shape()
	if err != nil {
		return shown{}, err
	}
	s := shown{shape: shape, missing: max(0, shape.starts[shape.Mips]-t.Pixels.Size())}
	for s.mip < s.Mips && s.starts[s.mip] < s.missing {
		s.mip++
	}
	if s.missing > 0 && !t.Tail || s.mip == s.Mips {
		return s, fault.Malformedf("the texture's chunk %v has %d bytes where its header needs %d", t.Chunk(), t.Pixels.Size(), s.starts[s.Mips])
	}
	return s, nil
}

func (t Texture) read(offset, size int64) ([]byte, error) {
	if size > maxPixelBytes {
		return nil, fault.OverLimitf("the texture has more than %d bytes of pixels", maxPixelBytes)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(t.Pixels, offset, size), data); err != nil {
		return nil, fmt.Errorf("the texture's chunk %v: %w", t.Chunk(), err)
	}
	return data, nil
}

// surfaces reads the images of the mip that is shown.
func (t Texture) surfaces(s shown) (surfaces []pixel.Surface, err error) {
	level, count := s.From(s.mip), s.imagesIn(s.mip)
	data, err := t.read(s.starts[s.mip]-s.missing, int64(count)*int64(level.PlaneBytes()))
	for i := 0; err == nil && i < count; i++ {
		surfaces = append(surfaces, level.Surface(data[i*level.PlaneBytes():], 0))
	}
	return surfaces, err
}

// PNG returns the largest mip, with the images of a cube, an array or a volume one
// below another. Pixels are not read before the PNG's are.
func (t Texture) PNG() (*pngfile.File, error) {
	s, err := t.shown()
	if err != nil {
		return nil, err
	}
	level := s.From(s.mip)
	return pngfile.New(level.Header(level.Width, level.Height*s.imagesIn(s.mip), s.srgb), func() (pngfile.Source, error) {
		surfaces, err := t.surfaces(s)
		fill := func(rows [][]byte, y int) {
			for len(rows) > 0 {
				n := min(len(rows), level.Height-y%level.Height)
				surfaces[y/level.Height].Decode(rows[:n], 0, y%level.Height)
				rows, y = rows[n:], y+n
			}
		}
		return pngfile.Source{Fill: fill, Memory: int64(len(surfaces) * level.PlaneBytes())}, err
	}), nil
}
