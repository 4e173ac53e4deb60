package jsonexport

import (
	"fmt"
	"math"
	"strconv"

	"xfmount/internal/cr2w"
)

// The NaNs that are spelled without their bits.
const (
	plainNaN32 = 0x7FC00000
	plainNaN64 = 0x7FF8000000000000
)

// appendNonFinite spells an infinity as WolvenKit does. It has no form for NaN,
// so ours is "NaN", or "NaN(0x...)" with all the bits of any other.
func appendNonFinite(b []byte, f float64, bits uint64) []byte {
	switch {
	case f > 0:
		return append(b, `"\u002Binf"`...)
	case f < 0:
		return append(b, `"-inf"`...)
	case bits == plainNaN32 || bits == plainNaN64:
		return append(b, `"NaN"`...)
	}
	return fmt.Appendf(b, `"NaN(0x%X)"`, bits)
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

// appendFloat writes a finite f as %.9G does. From 0.0001 to 1e9 it takes only one multiplication.
func appendFloat(b []byte, f float32) []byte {
	size := math.Abs(float64(f))
	if size != 0 && size < 1e-4 || size >= 1e9 {
		return strconv.AppendFloat(b, float64(f), 'G', 9, 32)
	}
	bits := math.Float32bits(f)
	if bits>>31 != 0 {
		b = append(b, '-')
	}
	if whole := uint32(size); float64(whole) == size {
		return appendUint(b, uint64(whole))
	}
	// The size is mantissa / 2^shift. Scale it to nine digits.
	mantissa, shift := uint64(bits&(1<<23-1)|1<<23), 150-bits>>23&0xFF
	decimals := min((int(shift)*1233)>>12+3, len(powersOfTen)-1)
	for mantissa*powersOfTen[decimals]>>shift >= 1e9 {
		decimals--
	}
	scaled := mantissa * powersOfTen[decimals]
	digits, rest, half := scaled>>shift, scaled&(1<<shift-1), uint64(1)<<(shift-1)
	if rest > half || rest == half && digits&1 == 1 {
		digits++
	}
	return appendDecimal(b, uint32(digits), decimals)
}

// appendDecimal writes digits / 10^decimals with no zeros at the end.
func appendDecimal(b []byte, digits uint32, decimals int) []byte {
	for decimals > 0 && digits%10 == 0 {
		digits, decimals = digits/10, decimals-1
	}
	var text [16]byte
	i := len(text)
	for written := 0; digits > 0 || written <= decimals; written++ {
		if written == decimals && written > 0 {
			i--
			text[i] = '.'
		}
		i--
		text[i], digits = '0'+byte(digits%10), digits/10
	}
	return append(b, text[i:]...)
}

// appendShortest writes the fewest digits that give f back, with the thresholds of appendFloat.
func appendShortest(b []byte, f float32) []byte {
	format := byte('f')
	if size := float32(math.Abs(float64(f))); size != 0 && size < 1e-4 || size >= 1e9 {
		format = 'E'
	}
	return strconv.AppendFloat(b, float64(f), format, -1, 32)
}

func appendUint(b []byte, n uint64) []byte {
	if n < 10 {
		return append(b, '0'+byte(n))
	}
	return strconv.AppendUint(b, n, 10)
}

// byteTexts holds each byte as a comma and its digits.
var byteTexts = func() (texts [256]struct {
	text [4]byte
	size int32
}) {
	for n := range texts {
		texts[n].size = int32(copy(texts[n].text[:], ","+strconv.Itoa(n)))
	}
	return texts
}()

func appendBytesAfterCommas(b, numbers []byte) []byte {
	for _, n := range numbers {
		t := &byteTexts[n]
		b = append(b, t.text[0], t.text[1], t.text[2], t.text[3])[:len(b)+int(t.size)]
	}
	return b
}

// AppendFlags writes the flags of a reference as JSON spells them, without quotes.
func AppendFlags(b []byte, flags uint32) []byte {
	switch {
	case flags == 0:
		return append(b, "Default"...)
	case flags >= 1<<len(cr2w.RefFlagNames):
		return appendUint(b, uint64(flags))
	}
	for bit, name := range cr2w.RefFlagNames {
		if flags&(1<<bit) == 0 {
			continue
		}
		if b = append(b, name...); flags>>(bit+1) != 0 {
			b = append(b, ", "...)
		}
	}
	return b
}
