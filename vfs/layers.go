package vfs

import "context"

// LayersFolder holds a folder for each Layer, which shows that layer alone.
const LayersFolder = OwnFolder + "/archives"

// Layered is a Backend made of layers, of which the first that has a resource supplies it.
type Layered interface {
	// Conflicts returns the listed layers in load order, and the resources
	// that more than one of them holds, in order of path.
	Conflicts(ctx context.Context) ([]Layer, []Conflict, error)
}

// Layer is one archive, or one folder of loose resources.
type Layer struct {
	// Name is the layer's folder in LayersFolder. It is unique even where file names repeat.
	Name string
	// Path is its place on disk.
	Path string
	// Base is set if the layer is part of the game, and not a mod.
	Base      bool
	Resources int
	// Doubt, if not "", says why the game may load the layer in another place, or not at all.
	Doubt string
}

// Conflict is a resource that several layers hold.
type Conflict struct {
	Path string
	// Copies are in load order: the first wins.
	Copies []Copy
}

// Copy is one layer's version of a resource.
type Copy struct {
	// Layer is an index into the layers.
	Layer int
	Size  int64
	Open  func() (Content, error)
}
