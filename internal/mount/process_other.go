//go:build !linux

package mount

// program returns "": only on Linux are programs told apart.
func (who caller) program() string { return "" }

// process returns the caller, which these systems name by its process.
func (who caller) process() caller { return who }
