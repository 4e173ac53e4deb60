//go:build !noasm

package pngfile

import "golang.org/x/sys/cpu"

//go:generate go run -C ../pixelgen . pngfile ../pngfile/adler_amd64.s

func init() {
	if cpu.X86.HasAVX2 {
		sumBytes = sumAVX2
	}
}

// roundSums is what sumRounds leaves to be added up.
type roundSums struct {
	total, before [4]uint64
	weighted      [8]uint32
}

//go:noescape
func sumRounds(sums *roundSums, src []byte)

func sumAVX2(data []byte) (sum adler) {
	const round, longest = 32, 1 << 20 // short enough that no lane overflows
	for len(data) >= round {
		n := min(len(data)&^(round-1), longest)
		var (
			sums roundSums
			a, b uint64
		)
		sumRounds(&sums, data[:n])
		for i := range 4 {
			a += sums.total[i]
			b += round*sums.before[i] + uint64(sums.weighted[i]) + uint64(sums.weighted[4+i])
		}
		sum, data = sum.join(adler{uint32(a % adlerModulus), uint32(b % adlerModulus)}, n), data[n:]
	}
	return sum.join(sumPortable(data), len(data))
}
