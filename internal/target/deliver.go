package target

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"xfmount/internal/diskfile"
)

// deliver puts a copy of the file at path into the inbox, under the target's name.
func (t *Target) deliver(path string) error {
	info, err := diskfile.Stat(path)
	if err != nil {
		return err
	}
	digest, name := sha256.New(), filepath.Base(t.Path)
	diskfile.RemoveTemporaries(t.Inbox, name)
	temporary, err := diskfile.WriteTemporary(t.Inbox, name, func(file *os.File) error { return copyVersion(io.MultiWriter(file, digest), path, info) })
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	t.delivered = append(t.delivered, digest.Sum(nil))
	return os.Rename(temporary, filepath.Join(t.Inbox, name))
}

// isDelivered reports whether the target has the bytes of one of some deliveries.
func (t *Target) isDelivered(info fs.FileInfo, deliveries [][]byte) bool {
	digest := sha256.New()
	return info != nil && len(deliveries) > 0 && copyVersion(digest, t.Path, info) == nil &&
		slices.ContainsFunc(deliveries, func(d []byte) bool { return bytes.Equal(d, digest.Sum(nil)) })
}

// deliverInstead is the way in when the target is locked. It succeeds only once the target is
// the new version, because the caller then lets go of its edits.
func (t *Target) deliverInstead(path string) error {
	if err := t.deliver(path); err != nil {
		return err
	}
	latest := t.delivered[len(t.delivered)-1:]
	for deadline := time.Now().Add(t.Patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if now, _ := statIfExists(t.Path); now != nil && !t.isKnown(now) && t.isDelivered(now, latest) {
			t.known, t.delivered = now, latest
			return nil
		}
	}
	return fmt.Errorf("the copy in %s was not picked up", t.Inbox)
}
