//go:build !noasm

package bcn

import "golang.org/x/sys/cpu"

//go:generate go run -C ../pixelgen . bcn ../bcn/decode_amd64.s

func init() {
	if cpu.X86.HasAVX2 {
		decodeBC1, decodeBC3, decodeBC5 = decodeBC1AVX2, decodeBC3AVX2, decodeBC5AVX2
	}
}

//go:noescape
func decodeBC1AVX2(dst *Rows, src []byte)

//go:noescape
func decodeBC3AVX2(dst *Rows, src []byte)

//go:noescape
func decodeBC5AVX2(dst *Rows, src []byte)
