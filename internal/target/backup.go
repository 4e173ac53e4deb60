package target

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"xfmount/internal/diskfile"
	"xfmount/internal/fault"
	"xfmount/internal/home"
)

const (
	// backupsFormat is in the name of the folder of backups.
	backupsFormat = 1
	backupsFolder = "backups-v%d"
	// recentBackups is how many versions are kept besides the first.
	recentBackups = 5
	timeLayout    = "20060102T150405Z"
)

// Backup is an earlier version of a target.
type Backup struct {
	// Number is 1 for the first version ever seen, and grows from there.
	Number int
	// Replaced is when this version stopped being the target.
	Replaced time.Time
	Size     int64
	// File is the copy, whose modification time is the version's own.
	File string
}

// backups is a folder of files named <number>-<time replaced><extension>.
type backups string

// backupsIn returns the backups in a target's folder. If some are of a newer format,
// the others are not the latest, and their numbers may be taken.
func backupsIn(dir string) (backups, error) {
	entries, _ := os.ReadDir(dir) // no folder, no backups
	for _, entry := range entries {
		var format int
		if _, err := fmt.Sscanf(entry.Name(), backupsFolder, &format); err == nil && format > backupsFormat {
			return "", fault.Unsupportedf("%s: a newer xfmount wrote it (format %d): use that version", filepath.Join(dir, entry.Name()), format)
		}
	}
	return backups(filepath.Join(dir, fmt.Sprintf(backupsFolder, backupsFormat))), nil
}

// Backups returns the earlier versions of a file, oldest first.
func Backups(path string, h home.Home) ([]Backup, error) {
	b, err := backupsIn(h.Target(path))
	if err != nil {
		return nil, err
	}
	return b.list()
}

func (b backups) list() ([]Backup, error) {
	files, err := os.ReadDir(string(b))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var list []Backup
	for _, file := range files {
		backup := Backup{File: filepath.Join(string(b), file.Name())}
		var when string
		_, nameErr := fmt.Sscanf(strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())), "%d-%s", &backup.Number, &when)
		replaced, timeErr := time.Parse(timeLayout, when)
		if info, err := file.Info(); errors.Join(nameErr, timeErr, err) == nil {
			backup.Replaced, backup.Size = replaced, info.Size()
			list = append(list, backup)
		}
	}
	return list, nil
}

func (b backups) add(path string, info fs.FileInfo) error {
	list, err := b.list()
	if err != nil {
		return err
	}
	number := 1
	if len(list) > 0 {
		number = list[len(list)-1].Number + 1
	}
	temporary, err := diskfile.WriteTemporary(string(b), "", func(file *os.File) error { return copyVersion(file, path, info) })
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%06d-%s%s", number, time.Now().UTC().Format(timeLayout), filepath.Ext(path))
	_ = os.Chtimes(temporary, time.Time{}, info.ModTime()) // the content is what matters
	if err := os.Rename(temporary, filepath.Join(string(b), name)); err != nil {
		return err
	}
	diskfile.SyncFolder(string(b))
	for i := 1; i <= len(list)-recentBackups; i++ {
		_ = os.Remove(list[i].File) // or else the next backup does
	}
	return nil
}

func copyVersion(dst io.Writer, path string, info fs.FileInfo) error {
	src := diskfile.New(path, info)
	defer src.Release()
	_, err := io.CopyBuffer(struct{ io.Writer }{dst}, io.NewSectionReader(src, 0, src.Size()), make([]byte, 1<<20))
	return err
}

// Restore puts a backup in the target's place. What was there becomes a backup, so that this can be undone.
func (t *Target) Restore(backup Backup) error {
	info, err := diskfile.Stat(backup.File)
	if err != nil {
		return err
	}
	_, err = t.Replace(nil, func(file *os.File) error { return copyVersion(file, backup.File, info) })
	return err
}
