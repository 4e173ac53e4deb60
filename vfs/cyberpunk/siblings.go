package cyberpunk

import "xfmount/vfs"

// Siblings implements vfs.Backend.
func (b *Backend) Siblings() []vfs.Sibling { return nil }
