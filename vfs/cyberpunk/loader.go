package cyberpunk

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"xfmount/internal/diskfile"
	"xfmount/internal/index"
	"xfmount/names"
)

// indexRules is part of every key. Raise it when the same sources should give another index.
const indexRules = 1

// largeList is the size in bytes from which a name list takes long to index.
const largeList = 1 << 20

// loader makes a state, from saved indexes where it can.
type loader struct {
	*state
	store index.Store // "" for none
	// afresh is set if saved indexes are not to be trusted.
	afresh bool
	// holdings reads each group of the plan once. It can be called early, to use another core.
	holdings []func() holdings
	large    bool // whether an index was built that took much memory
}

// load returns the state for a plan.
func (b *Backend) load(p *plan) *state {
	l := b.newLoader(*p, false)
	if index.Guard(func() { b.fill(l) }) && !l.damaged() {
		return l.state
	}
	l.close()
	return b.rebuild(*p)
}

// rebuild is load without the saved indexes.
func (b *Backend) rebuild(p plan) *state {
	l := b.newLoader(p, true)
	b.fill(l)
	return l.state
}

func (b *Backend) newLoader(p plan, afresh bool) *loader {
	l := &loader{state: &state{plan: p, issues: issues{slices.Clone(p.problems), p.refusal}}, afresh: afresh}
	for _, g := range p.groups {
		l.holdings = append(l.holdings, sync.OnceValue(g.read))
	}
	if b.home.Cache != "" {
		l.store = index.Store(b.home.Indexes())
	}
	return l
}

func (b *Backend) fill(l *loader) {
	for _, list := range l.plan.lists {
		l.addList(list)
	}
	// Bottom first, so that a mod can take names from the game, and none away from it.
	for i, g := range slices.Backward(l.plan.groups) {
		l.addTier(g, l.holdings[i])
	}
	l.holdings = nil
	stamp := keyOf(l.plan.signature(true), b.converter.Types.Fingerprint(), b.options.Level, b.options.AllLODs, b.options.RootMotion, b.options.MountPoint)
	l.stamp = binary.LittleEndian.Uint64(stamp[:])
	if len(b.options.Only) > 0 && l.refusal == nil {
		l.selection, l.refusal = l.selectOnly(b.options.Only, l.plan.written)
	}
	if l.large {
		go debug.FreeOSMemory() // building takes several times the memory that serving does
	}
}

// keyOf digests values that print the same in every process.
func keyOf(values ...any) index.Key {
	return sha256.Sum256(fmt.Appendln([]byte{indexRules}, values...))
}

func (l *loader) saved(slot, key index.Key) *index.Table {
	if l.afresh || l.store == "" {
		return nil
	}
	table, _ := l.store.Open(slot, key) // if it is missing or unusable, it is built
	return table
}

// keep saves a table, and returns the mapped file in its place so that the system can page it out.
func (l *loader) keep(slot index.Key, table *index.Table) *index.Table {
	if l.store == "" || l.damaged() {
		return table
	}
	if table.Len() > 100_000 {
		l.large = true
		defer runtime.GC() // so that the next index is built in the memory of this one
	}
	if err := l.store.Save(slot, table); err != nil {
		slog.Warn(fmt.Sprintf("the index cannot be saved, so the next start will be slow too: %v", err))
		return table
	}
	if mapped, err := l.store.Open(slot, table.Key); err == nil {
		return mapped
	}
	return table
}

func (l *loader) addList(list nameList) {
	slot, key := keyOf("names", list.path), keyOf("names", list.stamp)
	if list.table = l.saved(slot, key); list.table == nil {
		if list.size > largeList { // every tier will be built anew with it
			for _, read := range l.holdings {
				go read()
			}
		}
		table, err := readList(list.path, key)
		if err != nil {
			l.add(fmt.Errorf("%s: %w", list.path, err), list.named)
			return
		}
		if list.table = table; table.Len() >= worthSaving {
			list.table = l.keep(slot, table)
		}
	}
	l.lists = append(l.lists, list)
}

func readList(path string, key index.Key) (*index.Table, error) {
	file, err := diskfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Release()
	const batchSize = 4096
	builder, batches := index.NewBuilder(0), make(chan []string, 4)
	go func() {
		defer close(batches)
		var batch []string
		err = names.ReadList(io.NewSectionReader(file, 0, file.Size()), func(path string) {
			if len(batch) == cap(batch) {
				batches <- batch
				batch = make([]string, 0, batchSize)
			}
			batch = append(batch, path)
		})
		batches <- batch
	}()
	for batch := range batches {
		builder.AddNames(batch)
	}
	if err != nil {
		return nil, err
	}
	return builder.Finish(key, nil), nil
}
