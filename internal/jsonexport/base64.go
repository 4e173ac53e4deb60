package jsonexport

import (
	"encoding/base64"
	"encoding/binary"
	"sync"
)

// readBase64 fills p with the base64 of content from an offset in that text, and returns how much there was.
func readBase64(p, content []byte, offset int) (n int) {
	content = content[offset/4*3:]
	for skip := offset % 4; n < len(p) && len(content) > 0; skip = 0 {
		if groups := min((len(p)-n)/4, len(content)/3); skip == 0 && groups > 0 {
			encodeBase64(p[n:], content[:3*groups])
			n, content = n+4*groups, content[3*groups:]
			continue
		}
		var group [4]byte
		size := min(3, len(content))
		encodeBase64(group[:], content[:size])
		n, content = n+copy(p[n:], group[skip:]), content[size:]
	}
	return n
}

// base64Pairs holds the two characters for each twelve bits.
var base64Pairs = sync.OnceValue(func() *[1 << 12]uint16 {
	var pairs [1 << 12]uint16
	for i := range pairs {
		var group [4]byte
		base64.StdEncoding.Encode(group[:], []byte{byte(i >> 4), byte(i << 4), 0})
		pairs[i] = binary.LittleEndian.Uint16(group[:])
	}
	return &pairs
})

// encodeBase64 is twice as fast as the standard library, which matters since most of all JSON is base64.
func encodeBase64(dst, src []byte) {
	pairs := base64Pairs()
	spell := func(six uint64) uint64 { // the top six bytes
		return uint64(pairs[six>>52]) | uint64(pairs[six>>40&0xFFF])<<16 | uint64(pairs[six>>28&0xFFF])<<32 | uint64(pairs[six>>16&0xFFF])<<48
	}
	for ; len(src) > 26 && len(dst) > 32; src, dst = src[24:], dst[32:] {
		binary.LittleEndian.PutUint64(dst, spell(binary.BigEndian.Uint64(src)))
		binary.LittleEndian.PutUint64(dst[8:], spell(binary.BigEndian.Uint64(src[6:])))
		binary.LittleEndian.PutUint64(dst[16:], spell(binary.BigEndian.Uint64(src[12:])))
		binary.LittleEndian.PutUint64(dst[24:], spell(binary.BigEndian.Uint64(src[18:])))
	}
	base64.StdEncoding.Encode(dst, src)
}
