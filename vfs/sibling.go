package vfs

// Sibling is one kind of file that the tree derives from resources.
type Sibling struct {
	// Kind is the word that Options.Show knows it by, such as "png".
	Kind string
	// A resource whose name ends in From has a sibling whose name ends in To
	// instead: ".xbm" and ".png", or "" and ".json". From is in lower case.
	// If two resources claim one name, the earlier row of the table wins.
	From, To string
	// Applies, if set, narrows the resources that have this sibling. It is called
	// for listings, so it should decide by the name and read only when in doubt.
	// The resource's Content is nil if it does not exist yet.
	Applies func(r Resource) bool
	// Parts, if set, makes the sibling a folder and returns the paths in it.
	// It may read headers, but must not convert.
	Parts func(r Resource) ([]string, error)
	// Export makes the sibling, or one part of it. It should return as soon as the
	// size is known, and leave to ReadAt what it can.
	Export func(r Resource, part string) (Content, error)
	// Import applies a saved sibling. It is nil if the sibling cannot be saved over.
	Import func(e Edit) (Result, error)
	// Creates is set if Import can make a resource where there is none.
	Creates bool
	// UsesOthers is set if the sibling also depends on resources besides its own.
	UsesOthers bool
	// Unlisted is set if the sibling opens by name only, because few resources have anything in it.
	Unlisted bool
}

// Resource is a resource with the edits made to it so far.
type Resource struct {
	Path string
	Content
	Env
}

// Env is what a conversion can ask of the tree.
type Env interface {
	// OpenResource returns another resource, with the edits made to it so far.
	OpenResource(path string) (Resource, error)
	// Warn tells the user of a flaw that did not stop the conversion.
	Warn(message string)
}

// Edit is a sibling that a user has saved.
type Edit struct {
	// Path is the resource's path, and Part the file's path in a sibling folder.
	Path, Part string
	// Saved is the user's file.
	Saved []byte
	// Current is the resource to patch, or nil to create one.
	Current []byte
	// Served holds the versions of the resource that the user's file may have been
	// made from, oldest first. If it is empty, the file was made from Current.
	Served [][]byte
	Env
}

// Result is the outcome of an Edit.
type Result struct {
	// Resource is the patched resource, or nil if the edit leaves it as it is.
	Resource []byte
	// Others are further resources that the edit replaces, by path. It needs UsesOthers.
	Others map[string][]byte
	// Overlaps is set if the edit overwrote a change made since the file was served.
	Overlaps bool
}
