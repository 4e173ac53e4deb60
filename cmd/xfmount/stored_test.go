package main

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/internal/home"
)

// storedSample is what an earlier xfmount left on a user's disk: a mod that it packed, and the mod's
// folder in the home, with a backup and with edits waiting. It is never made again; a new format gets a new one.
const storedSample = "testdata/format1"

var newSample = flag.String("sample", "", "write a sample of today's stored formats into this folder")

// The sample's first pack comes after these actions of the editor, and the others are waiting.
const packedActions, sampleActions = packEdits + 1, kindsOfAction + saveSound + 1

func stateAfter(actions int) (m modState) {
	for action := range actions {
		m = m.after(action)
	}
	return m
}

func TestStoredFormatsStillOpen(t *testing.T) {
	if *newSample != "" {
		writeSample(t, *newSample)
	}
	dir := filepath.Join(inNewHome(t), "sample")
	must(t, os.CopyFS(dir, os.DirFS(storedSample)))
	t.Chdir(dir) // the sample's paths are relative
	h, err := home.Find("")
	must(t, err)
	v := &victim{t: t, mod: "Lantern.archive"}
	must(t, os.CopyFS(h.Target(v.mod), os.DirFS("target")))

	succeed(t, "verify", "--no-game", v.mod)
	if got, _, _ := v.look(false); got != stateAfter(packedActions) {
		t.Errorf("the archive holds %.20q", got)
	}
	output := succeed(t, "commit", v.mod)
	for _, words := range []string{"resumed", "3 resources written, 1 removed", "not packed: notes.txt"} {
		if !strings.Contains(output, words) {
			t.Errorf("commit does not say %q: %s", words, output)
		}
	}
	if got, _, _ := v.look(false); got != stateAfter(sampleActions) {
		t.Errorf("after commit the archive holds %.20q", got)
	}
	succeed(t, "restore", v.mod, "--version", "1")
	if text := succeed(t, "cat", "--no-game", v.mod, editedText+".json"); !strings.Contains(text, "Skyline lantern") {
		t.Errorf("the first version holds %s", text)
	}
}

func TestNewerRecipeIsRefusedAndLeft(t *testing.T) {
	mod := filepath.Join(inNewHome(t), "Lantern.archive")
	succeed(t, "demo", "-o", mod)
	s, err := openMod(mod, true, io.Discard)
	must(t, err)
	defer s.end(&err)
	const newer = `{"sources": {"a": 1}, "format": 2}`
	file := filepath.Join(s.home.Target(mod), recipeFile)
	must(t, os.WriteFile(file, []byte(newer), 0o666))

	_, followErr := followRecipe(s.home, mod, request{})
	for _, err := range []error{followErr, s.saveRecipe(request{sources: []string{mod}})} {
		if err == nil || !strings.Contains(err.Error(), "a newer xfmount") {
			t.Errorf("got %v", err)
		}
	}
	if data, _ := os.ReadFile(file); string(data) != newer {
		t.Errorf("it now holds %s", data)
	}
}

// writeSample takes only the demo's text, to keep the sample small.
func writeSample(t *testing.T, to string) {
	to, err := filepath.Abs(to)
	must(t, err)
	dir := inNewHome(t)
	demo, loose, mod := filepath.Join(dir, "demo.archive"), filepath.Join(dir, "loose"), filepath.Join(dir, "Lantern.archive")
	succeed(t, "demo", "-o", demo)
	succeed(t, "extract", "--no-game", demo, "-o", loose, "--match", editedText)
	succeed(t, "pack", "--no-game", loose, "-o", mod)

	s, err := openMod(mod, true, io.Discard)
	must(t, err)
	must(t, s.saveRecipe(request{sources: []string{mod}, sourceFlags: sourceFlags{NoGame: true}}))
	for action := range sampleActions {
		must(t, s.act(action))
		must(t, s.Import(t.Context()))
	}
	must(t, s.WriteFile("notes.txt", strings.NewReader("to do\n")))
	s.end(&err)
	must(t, err)

	target := filepath.Join(to, "target")
	must(t, os.CopyFS(target, os.DirFS(s.home.Target(mod))))
	must(t, os.Rename(mod, filepath.Join(to, "Lantern.archive")))
	for _, lock := range []string{"writer.lock", "overlay/overlay.lock"} {
		must(t, os.Remove(filepath.Join(target, lock)))
	}
	// No path of this machine stays. To the overlay, the mod has moved.
	for name, folder := range map[string]string{recipeFile: "", "overlay/overlay.json": "/moved/"} {
		data, err := os.ReadFile(filepath.Join(target, name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(target, name), bytes.ReplaceAll(data, []byte(dir+"/"), []byte(folder)), 0o666))
	}
}
