package fb_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
)

func expect(t *testing.T, row fbtest.Row, got map[string]any) {
	t.Helper()
	for column, value := range got {
		if fmt.Sprint(value) != row[column] {
			t.Errorf("%s is %v in %v", column, value, row)
		}
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func TestRealLayout(t *testing.T) {
	file := fbtest.Real(t, "unbound/Data/layout.toc")
	layout, err := fb.ParseLayout(file)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(layout.Marshal(), file) {
		t.Error("it is not written back as it was")
	}
	if got := layout.Folders()[12]; got != "Win32/configurations/defaultinstallpackage" {
		t.Errorf("install chunk 12 is %q", got)
	}
}

func TestRealTOCsAndRegions(t *testing.T) {
	bundles := fbtest.Expected(t, "bundles.tsv")
	for _, row := range fbtest.Expected(t, "tocs.tsv") {
		toc := fb.CheckTOC(t, fbtest.Real(t, row["file"]))
		files, chunkBytes := 0, int64(0)
		for _, bundle := range toc.Bundles {
			files += checkRegion(t, row["file"], bundle, bundles[0])
			bundles = bundles[1:]
		}
		for _, chunk := range toc.Chunks {
			chunkBytes += int64(chunk.Size)
		}
		expect(t, row, map[string]any{
			"flags": bit(toc.InheritBundles) + 2*bit(toc.InheritChunks) + 4*bit(toc.HuffmanNames), "bundles": len(toc.Bundles),
			"region_files": files, "chunks": len(toc.Chunks), "chunk_stored_bytes": chunkBytes, "first_chunk": toc.Chunks[0].GUID,
		})
	}
	if len(bundles) > 0 {
		t.Errorf("%d bundles were not found", len(bundles))
	}
}

func checkRegion(t *testing.T, toc string, bundle fb.Bundle, row fbtest.Row) (files int) {
	region, err := fb.ParseRegion(bundle.Region)
	if err != nil {
		t.Fatal(err)
	}
	if data, err := region.Marshal(); !bytes.Equal(data, bundle.Region) {
		t.Errorf("%s is not written back as it was: %v", bundle.Name, err)
	}
	var stored int64
	for _, file := range region.Files {
		stored += int64(file.Size)
	}
	first := region.Files[0]
	expect(t, row, map[string]any{
		"toc": toc, "bundle": bundle.Name, "files": len(region.Files), "stored_bytes": stored, "first_patch": bit(first.Patch),
		"first_install_chunk": first.InstallChunk, "first_archive": first.Number, "first_offset": first.Offset, "first_size": first.Size,
	})
	return len(region.Files)
}

// realManifests returns the stored manifest for each row.
func realManifests(t *testing.T) (rows []fbtest.Row, manifests [][]byte) {
	places := map[string]fbtest.Row{}
	for _, row := range fbtest.Expected(t, "bundles.tsv") {
		places[row["toc"]+row["bundle"]] = row
	}
	rows = fbtest.Expected(t, "unbound-manifests.tsv")
	for _, row := range rows {
		at := places[row["toc"]+row["bundle"]]
		file := fbtest.Real(t, "unbound/Data/win32/configurations/defaultinstallpackage/cas_"+at["first_archive"]+".cas")
		manifests = append(manifests, file[at.Int("first_offset"):][:at.Int("first_size")])
	}
	return rows, manifests
}

func TestRealManifests(t *testing.T) {
	rows, manifests := realManifests(t)
	for i, data := range manifests {
		m, err := fb.ParseManifest(data)
		if err != nil {
			t.Fatal(err)
		}
		chunks, firstChunk := m.OfKind(fb.ChunkEntry), "-"
		if len(chunks) > 0 {
			firstChunk = chunks[0].GUID.String()
			meta, err := fb.ParseChunkMeta(m.ChunkMeta)
			if err != nil || len(meta.Children) != len(chunks) || !bytes.Equal(meta.Append(nil), m.ChunkMeta) {
				t.Errorf("the chunk metadata of %s is not written back as it was: %v", rows[i]["bundle"], err)
			}
		}
		expect(t, rows[i], map[string]any{
			"size": len(data), "ebx": len(m.OfKind(fb.EBX)), "res": len(m.OfKind(fb.Resource)), "chunks": len(chunks),
			"meta_size": len(m.ChunkMeta), "first_name": m.Entries[0].Name, "first_chunk": firstChunk,
		})
		anew := fb.Manifest{Entries: m.Entries, ChunkMeta: m.ChunkMeta, BigEndian: m.BigEndian}
		if !bytes.Equal(m.Marshal(), data) || !bytes.Equal(anew.Marshal(), data) {
			t.Errorf("%s is not written back as it was", rows[i]["bundle"])
		}
	}
}

func TestDamagedRealFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	try := func(name string, data []byte, parse func([]byte) error) {
		refused := 0
		for range 10 + 2_000_000/(len(data)+5000) {
			refused += bit(parse(fbtest.Damage(random, data)) != nil)
		}
		if refused == 0 || parse(data[:len(data)/2]) == nil {
			t.Errorf("%s: damage goes unnoticed", name)
		}
	}
	try("layout", fbtest.Real(t, "unbound/Data/layout.toc"), func(data []byte) error { _, err := fb.ParseLayout(data); return err })
	for _, row := range fbtest.Expected(t, "tocs.tsv") {
		try(row["file"], fbtest.Real(t, row["file"]), parseWithRegions)
	}
	rows, manifests := realManifests(t)
	for i, data := range manifests {
		try(rows[i]["bundle"], data, func(data []byte) error { _, err := fb.ParseManifest(data); return err })
	}
}

func parseWithRegions(data []byte) error {
	toc, err := fb.ParseTOC(data)
	for i := 0; err == nil && i < len(toc.Bundles); i++ {
		_, err = fb.ParseRegion(toc.Bundles[i].Region)
	}
	return err
}
