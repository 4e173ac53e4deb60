//go:build !(windows && amd64)

package oodle

import "xfmount/internal/fault"

type trust struct{}

var gameTrust trust

func (trust) load(string) (*module, error) {
	return nil, fault.Unsupportedf("only xfmount for 64-bit x86 Windows can load it; leave out --oodle to use the built-in codec")
}
