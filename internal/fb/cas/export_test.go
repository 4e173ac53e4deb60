package cas

// Blocks counts the blocks, for the tests in package cas_test.
func (r *Reader) Blocks() int { return len(r.blocks) }
