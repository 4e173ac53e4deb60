package pngfile

// MaxSide is the longest side of a picture that Decode accepts, and of a Direct3D texture.
const MaxSide = 16384

// maxDeflateRatio is the most that deflate can expand its input.
const maxDeflateRatio = 1032
