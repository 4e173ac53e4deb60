package frostbite

// maxEditSize bounds an edited asset, which is packed in memory.
const maxEditSize = 2 << 30
