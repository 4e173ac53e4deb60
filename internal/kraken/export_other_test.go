//go:build !amd64 || noasm

package kraken

var DecodePortably = Decode
