//go:build !amd64 || noasm

package kraken

// Without assembly, the portable loops do all the work.

func (*huffmanGroup) hurry(*huffmanTable)                    {}
func (*huffmanGroup) hurryWith(*huffmanGroup, *huffmanTable) {}
func (*tansRun) hurry(*tansTable)                            {}
func (*distanceRun) hurry(*[2]bitReader)                     {}
func (*krakenRun) hurry() error                              { return nil }
func (*leviathanRun) hurry() error                           { return nil }
