package pixel

import "encoding/binary"

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

func copyRow(dst, src []byte) { copy(dst, src) }

func decodeRG8(dst, src []byte) {
	for ; len(src) >= 2; dst, src = dst[4:], src[2:] {
		le.PutUint32(dst, uint32(le.Uint16(src))|0xff<<24)
	}
}

func encodeRG8(dst, src []byte) {
	for ; len(src) >= 4; dst, src = dst[2:], src[4:] {
		dst[0], dst[1] = src[0], src[1]
	}
}

func swapRedAndBlue(dst, src []byte) {
	for ; len(src) >= 4; dst, src = dst[4:], src[4:] {
		dst[0], dst[1], dst[2], dst[3] = src[2], src[1], src[0], src[3]
	}
}

// wordCodec is for 16-bit channels. A lone channel is shown as grey.
func wordCodec(name string, channels int) codec {
	size := 2 * channels
	decode := func(dst, src []byte) {
		for ; len(src) >= size; dst, src = dst[8:], src[size:] {
			texel := [4]uint16{3: 0xffff}
			for c := range channels {
				texel[c] = le.Uint16(src[2*c:])
			}
			if channels == 1 {
				texel[1], texel[2] = texel[0], texel[0]
			}
			putWords(dst, texel)
		}
	}
	encode := func(dst, src []byte) {
		for ; len(src) >= 8; dst, src = dst[size:], src[8:] {
			for c := range channels {
				le.PutUint16(dst[2*c:], be.Uint16(src[2*c:]))
			}
		}
	}
	return rawCodec(name, size, rgba16, channels, decode, encode)
}

func words(p []byte) [4]uint16 {
	return [4]uint16{be.Uint16(p), be.Uint16(p[2:]), be.Uint16(p[4:]), be.Uint16(p[6:])}
}

func putWords(p []byte, texel [4]uint16) {
	for c, v := range texel {
		be.PutUint16(p[2*c:], v)
	}
}

var rgb10a2Tops = [4]uint32{1023, 1023, 1023, 3}

func decodeRGB10A2(dst, src []byte) {
	for ; len(src) >= 4; dst, src = dst[8:], src[4:] {
		for c, top := range rgb10a2Tops {
			be.PutUint16(dst[2*c:], uint16((le.Uint32(src)>>(10*c)&top*0xffff+top/2)/top))
		}
	}
}

func encodeRGB10A2(dst, src []byte) {
	for ; len(src) >= 8; dst, src = dst[4:], src[8:] {
		var packed uint32
		for c, v := range words(src) {
			packed |= (uint32(v)*rgb10a2Tops[c] + 0x7fff) / 0xffff << (10 * c)
		}
		le.PutUint32(dst, packed)
	}
}
