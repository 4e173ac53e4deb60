//go:build !noasm

package kraken

// DecodePortably is Decode without assembly. Tests that use it cannot be parallel.
func DecodePortably(dst, src []byte) error {
	defer func(was bool) { useAssembly = was }(useAssembly)
	useAssembly = false
	return Decode(dst, src)
}
