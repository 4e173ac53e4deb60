package cyberpunk

import (
	"encoding/json"
	"fmt"
	"slices"

	"xfmount/archive"
	"xfmount/internal/fault"
	"xfmount/internal/index"
	"xfmount/internal/parallel"
	"xfmount/names"
)

// worthSaving is the number of names from which building an index takes longer than a few milliseconds.
const worthSaving = 5000

// tier is a group of sources with the index of their winning resources.
type tier struct {
	group
	table *index.Table
	slot  index.Key
	added int // resources that no listed tier below has
}

// tierNote is what building a tier finds out. It is saved with the table.
type tierNote struct {
	Added int
	Flaws []flaw
}

// flaw is a problem with one layer.
type flaw struct {
	Layer   int
	Kind    fault.Kind
	Message string
	// Skipped is set if none of the layer's resources are served.
	Skipped bool
}

func (f flaw) Error() string { return f.Message }
func (f flaw) Unwrap() error { return f.Kind }

// addTier puts a group on top of the tiers so far.
func (l *loader) addTier(g group, read func() holdings) {
	slot, key := l.tierKeys(g)
	t := &tier{group: g, table: l.saved(slot, key), slot: slot}
	if t.table == nil {
		var slow bool
		t.table, slow = l.buildTable(g, read(), key)
		if note := readNote(t.table); slow && !slices.ContainsFunc(note.Flaws, func(f flaw) bool { return f.Kind == fault.IO }) {
			t.table = l.keep(slot, t.table)
		}
	}
	note := readNote(t.table)
	for _, f := range note.Flaws {
		if f.Layer < 0 || f.Layer >= len(g.layers) {
			continue
		}
		layer := g.layers[f.Layer]
		if f.Skipped && !layer.named {
			f.Message += "; it is skipped"
		}
		if l.add(f, f.Skipped && layer.named); f.Skipped && f.Kind == fault.IO {
			l.unreadable = append(l.unreadable, layer.source)
		}
	}
	t.added = note.Added
	l.tiers = slices.Insert(l.tiers, 0, t)
	for _, layer := range g.layers {
		if layer.modTime.After(l.modTime) {
			l.modTime = layer.modTime
		}
	}
}

// readNote gives an empty note for a damaged table, which reports that by itself.
func readNote(table *index.Table) (note tierNote) {
	_ = json.Unmarshal(table.Note(), &note)
	return note
}

// tierKeys covers all that a tier is built from. The game's is the same whether it is listed or not.
func (l *loader) tierKeys(g group) (slot, key index.Key) {
	place := fmt.Append(nil, g.origins, g.isGame())
	inputs := fmt.Append(nil, g.isGame())
	for _, layer := range g.layers {
		inputs = append(inputs, layer.stamp[:]...)
	}
	for _, list := range l.lists {
		place = append(place, list.path...)
		inputs = append(inputs, list.stamp[:]...)
	}
	for _, below := range l.tiers {
		place = append(place, below.slot[:]...)
		inputs = append(append(append(inputs, below.table.Key[:]...), below.table.Note()...), byte(below.kind))
	}
	return keyOf(string(place)), keyOf(string(inputs))
}

func (g group) isGame() bool { return g.kind == gameGroup || g.kind == hiddenGroup }

// holdings is what the layers of a group hold.
type holdings struct {
	depot *archive.Depot
	total int
	paths []string
	flaws []flaw
}

func (g group) read() (h holdings) {
	entries, paths, flaws := make([][]archive.Entry, len(g.layers)), make([][]string, len(g.layers)), make([][]flaw, len(g.layers))
	parallel.For(len(g.layers), func(i int) {
		l := g.layers[i]
		failed := func(err error, skipped bool) bool {
			if err != nil {
				flaws[i] = append(flaws[i], flaw{i, fault.KindOf(err), fmt.Sprintf("%s: %v", l.path, err), skipped})
			}
			return err != nil
		}
		var err error
		if entries[i], err = l.entries(); failed(err, true) {
			return
		}
		paths[i], err = l.paths()
		if failed(err, false); !g.isGame() {
			failed(l.verifyIndex(), false)
		}
	})
	for _, e := range entries {
		h.total += len(e)
	}
	h.depot, h.paths, h.flaws = archive.Merge(entries...), slices.Concat(paths...), slices.Concat(flaws...)
	return h
}

// buildTable indexes a group over the state's tiers and lists, and reports whether that was slow.
func (s *state) buildTable(g group, h holdings, key index.Key) (table *index.Table, slow bool) {
	note, carried := tierNote{Flaws: h.flaws}, s.pairNames(h)
	builder := index.NewBuilder(h.total)
	if len(s.tiers) > 0 {
		builder.Taken = s.taken
	}
	unnamed := make([]index.File, 0, h.total)
	for copies := range h.depot.All() {
		file := fileOf(copies[0])
		if below, ok := s.find(file.Hash); !ok || below.tier.kind == hiddenGroup {
			note.Added++
		}
		if path, ok := carried[file.Hash]; ok {
			builder.Add(file, path)
		} else {
			unnamed = append(unnamed, file)
		}
	}
	for _, table := range s.tables() {
		unnamed = builder.AddNamedBy(table, unnamed)
	}
	var mentioned map[uint64]string
	if !g.isGame() {
		mentioned, slow = findMentions(g.layers, h.depot, unnamed)
	}
	for _, file := range unnamed {
		builder.Add(file, mentioned[file.Hash])
	}
	text, _ := json.Marshal(note) // numbers and strings always encode
	return builder.Finish(key, text), slow || h.total >= worthSaving || len(g.layers) >= 50
}

func fileOf(c archive.Copy) index.File {
	return index.File{Hash: c.Hash, Size: c.Size, Time: int64(c.Time), Source: uint32(c.Source), Number: c.Number}
}

// pairNames gives the paths that sources carry to the entries they stand for.
func (s *state) pairNames(h holdings) map[uint64]string {
	paired := map[uint64]string{}
	for _, path := range h.paths {
		hashes := names.Hashes(path)
		i := slices.IndexFunc(hashes, func(hash uint64) bool { return h.depot.Find(hash) != nil })
		if i < 0 {
			continue
		}
		// The game cannot reach an entry that is under another hash than
		// its path's, so that one must not hide an entry that it can.
		if _, hides := s.find(hashes[0]); (i == 0 || !hides) && paired[hashes[i]] == "" {
			paired[hashes[i]] = names.Clean(path)
		}
	}
	return paired
}

// taken tells whether a tier has a file where a folder is wanted, or a folder where a file is.
func (s *state) taken(hash uint64, forFolder bool) bool {
	return slices.ContainsFunc(s.tiers, func(t *tier) bool {
		if !forFolder {
			_, isFolder := t.table.FindFolder(hash)
			return isFolder
		}
		number, isFile := t.table.FindFile(hash)
		return isFile && t.table.Path(number) != ""
	})
}
