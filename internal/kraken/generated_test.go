package kraken_test

import (
	"fmt"
	"math/rand/v2"

	"xfmount/compression"
	"xfmount/internal/kraken"
)

const chunk = 1 << 17

var levels = []compression.Level{compression.Fast, compression.Default, compression.Best}

// A texture appends n bytes with some statistical character.
type texture func(r *rand.Rand, data []byte, n int) []byte

func eachByte(data []byte, n int, next func(i int) byte) []byte {
	for i := range n {
		data = append(data, next(i))
	}
	return data
}

var textures = map[string]texture{
	"noise": func(r *rand.Rand, data []byte, n int) []byte {
		return eachByte(data, n, func(int) byte { return byte(r.Uint32()) })
	},
	"constant": func(r *rand.Rand, data []byte, n int) []byte {
		value := byte(r.Uint32())
		return eachByte(data, n, func(int) byte { return value })
	},
	"skewed": func(r *rand.Rand, data []byte, n int) []byte {
		spread, gap := r.ExpFloat64()*8, byte(1+r.IntN(5))
		return eachByte(data, n, func(int) byte { return byte(r.ExpFloat64()*spread) * gap })
	},
	"runs": func(r *rand.Rand, data []byte, n int) []byte {
		value, length := byte(0), 2+r.IntN(300)
		return eachByte(data, n, func(int) byte {
			if r.IntN(length) == 0 {
				value = byte(r.Uint32())
			}
			return value
		})
	},
	"records": func(r *rand.Rand, data []byte, n int) []byte {
		stride, changes := 1+r.IntN(48), 1+r.IntN(20)
		for range n {
			switch {
			case len(data) < stride:
				data = append(data, byte(r.Uint32()))
			case r.IntN(changes) == 0:
				data = append(data, data[len(data)-stride]+byte(r.IntN(4)))
			default:
				data = append(data, data[len(data)-stride])
			}
		}
		return data
	},
	"text": func(r *rand.Rand, data []byte, n int) []byte {
		end := len(data) + n
		for len(data) < end {
			data = fmt.Appendf(data, "base\\props\\set_%d\\item_%x.mesh\r\n", r.IntN(30), r.IntN(5000))
		}
		return data[:end]
	},
	"repeats": func(r *rand.Rand, data []byte, n int) []byte {
		end := len(data) + n
		for len(data) < end {
			data = append(data, byte(r.Uint32()))
			from := r.IntN(len(data))
			data = append(data, data[from:min(len(data), from+r.IntN(1<<r.IntN(11)))]...)
		}
		return data[:end]
	},
}

var textureNames = []string{"noise", "constant", "skewed", "runs", "records", "text", "repeats"}

// mixture returns n bytes made of stretches of different textures.
func mixture(seed uint64, n int) []byte {
	r := rand.New(rand.NewPCG(seed, 0))
	var data []byte
	for len(data) < n {
		next := textures[textureNames[r.IntN(len(textureNames))]]
		data = next(r, data, min(n-len(data), 1+r.IntN(n)))
	}
	return data
}

type generatedCase struct {
	name   string
	raw    []byte
	stream []byte
}

// generatedCases covers each texture at the sizes where the format changes
// form, and mixtures of them, at every level.
func generatedCases() (cases []generatedCase) {
	add := func(name string, raw []byte, levels []compression.Level) {
		for _, level := range levels {
			name := fmt.Sprintf("%s, %d bytes, level %d", name, len(raw), level)
			cases = append(cases, generatedCase{name, raw, kraken.Encode(nil, raw, level)})
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, name := range textureNames {
		for _, n := range []int{1, 2, 8, 31, 32, 33, 128, 129, 130, 999, 1000, 20_000} {
			add(name, textures[name](r, nil, n), levels)
		}
		for _, n := range []int{chunk, chunk + 1, 2*chunk - 1, 2*chunk + 129} {
			add(name, textures[name](r, nil, n), levels[:2])
		}
		// The second chunk must not open with plain bytes, whatever the first is.
		add(name+" then text", textures["text"](r, textures[name](r, nil, chunk), 5000), levels)
	}
	for seed := range uint64(200) {
		add(fmt.Sprint("mixture ", seed), mixture(seed, 1+r.IntN(64<<r.IntN(10))), levels)
	}
	return cases
}
