//go:build linux && !cgofuse

package mount

import (
	"fmt"
	"os"
	"testing"

	"xfmount/vfs"
)

// readersKeepTheirVersion says that an import does not disturb those who have the file open.
const readersKeepTheirVersion = true

func TestRemovedSiblingIsGoneForStat(t *testing.T) {
	m := mountSample(t)
	check(t, os.Remove(m.path("base/hat.toy")))
	m.expectGone("base/hat.png")
	if _, err := os.ReadFile(m.path("base/hat.png")); !os.IsNotExist(err) {
		t.Errorf("reading it gave %v", err)
	}
}

func TestOldestUnusedNodesAreGivenUp(t *testing.T) {
	table := newNodeTable()
	root, _, _ := table.find(1)
	dir := table.enter(root, "dir", vfs.Attr{IsDir: true})
	open := table.enter(dir, "open", vfs.Attr{})
	table.opened(open, new(handle), vfs.Attr{})
	ids := map[dentry]uint64{}
	for i := range maxNodes {
		n := table.enter(dir, fmt.Sprint(i), vfs.Attr{})
		ids[dentry{dir.id, n.name}] = n.id
	}
	if len(table.crowded) == 0 {
		t.Fatal("the table does not ask for room")
	}
	for _, old := range table.surplus() {
		if ids[old] == 0 {
			t.Fatalf("%q is in use", old.name)
		}
		table.forget(ids[old], 1)
	}
	if left := len(table.byName); left > maxNodes*2/3 || len(table.byID) != left+1 || table.surplus() != nil {
		t.Errorf("%d names and %d nodes are left", left, len(table.byID))
	}
}
