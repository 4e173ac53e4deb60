package texture

// maxPixelBytes bounds what is read of a chunk at once. BC7 at 16,384 a side, with its mips, takes a third of it.
const maxPixelBytes = 1 << 30
