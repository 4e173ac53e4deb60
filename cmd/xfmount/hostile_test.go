package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"xfmount/archive"
	"xfmount/compression"
	"xfmount/internal/cr2w"
)

// trap recolours, retitles and reorders a terminal.
const trap = "\x1b[31m\x1b]0;title\a\u009b2J\u202e\x7f\rtrap"

func craft(t *testing.T, file string, resources map[string][]byte) string {
	var w archive.Writer
	for path, data := range resources {
		w.Add(archive.Resource{Path: path, Content: bytes.NewReader(data)})
	}
	out, err := os.Create(file)
	must(t, err)
	must(t, errors.Join(w.Write(t.Context(), out), out.Close()))
	return file
}

func trapResource(t *testing.T, text string) []byte {
	data, err := cr2w.New(cr2w.Struct("Class"+text).
		Set("text"+text, cr2w.String(text)).
		Set("texture", cr2w.Ref("ITexture", `..\..\`+text+".xbm"))).Save(compression.Default)
	must(t, err)
	return data
}

func wantHarmless(t *testing.T, command, output string) {
	t.Helper()
	for line := range strings.Lines(output) {
		if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s printed %q", command, line)
			return
		}
	}
}

func TestHostileNamesStayInsideAndOffTheTerminal(t *testing.T) {
	dir := inNewHome(t)
	resources := func(text string) map[string][]byte {
		all := map[string][]byte{"damaged" + trap + ".mesh": []byte("CR2W" + text)}
		for _, path := range []string{
			"../up.mi", `..\..\up.mi`, "a/../../../up.mi", "c:/drive.mi", "/root.mi", `\\host\share\a.mi`, "a.mi:stream", "con.mi", "dot./a.mi",
			"both.mi", "both.mi/inside.mi", "plain.mi", "plain.mi.json/inside.mi", ".xfmount/status.json", trap + ".mi", "\xff\x9b.mi",
		} {
			all[path] = trapResource(t, text)
		}
		return all
	}
	mods, name := filepath.Join(dir, "mods"), "b"+trap
	if runtime.GOOS == "windows" {
		name = "b\u009b\u202e"
	}
	must(t, os.Mkdir(mods, 0o777))
	first := craft(t, filepath.Join(mods, "a.archive"), resources(trap))
	second := craft(t, filepath.Join(mods, name+".archive"), resources(trap+"2"))
	out := filepath.Join(dir, "one", "two", "three", "out")

	for _, args := range [][]string{
		{"ls", mods}, {"ls", "-l", mods}, {"verify", mods}, {"search", mods, "trap"}, {"conflicts", mods}, {"refs", mods, "plain.mi"},
		{"diff", first, second}, {"status", second}, {"extract", mods, "-o", out, "--as", "raw,json"},
	} {
		for _, form := range []string{"-v", "--json"} {
			var results, log bytes.Buffer
			status := run(append(args, form, "--no-game"), &results, &log)
			if status != exitDone && status != exitPartial || results.Len() == 0 {
				t.Errorf("%s %s gave %d: %q", args[0], form, status, &log)
			}
			wantHarmless(t, args[0], log.String()+results.String())
			if form == "--json" && !json.Valid(results.Bytes()) {
				t.Errorf("%s printed %q", args[0], &results)
			}
		}
	}

	extracted := 0
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || path == mods || path == filepath.Join(dir, "home"):
			return cmp.Or(err, fs.SkipDir)
		case d.IsDir():
		case !strings.HasPrefix(path, out+string(filepath.Separator)):
			t.Errorf("%q is outside the folder", path)
		case !strings.HasSuffix(path, ".json"):
			extracted++
		}
		return nil
	}))
	if want := len(resources("")); extracted != want {
		t.Errorf("%d resources were extracted, of %d", extracted, want)
	}
}

// TestClaimsPastALimitAreRefusedCheaply gives each command 256 MiB and five seconds of a processor.
func TestClaimsPastALimitAreRefusedCheaply(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs ulimit -d")
	}
	const huge = 0x7ffffff0
	le, dir := binary.LittleEndian, inNewHome(t)
	patched := func(data []byte, offset int) []byte {
		data = bytes.Clone(data)
		le.PutUint32(data[offset:], huge)
		return data
	}
	resource := trapResource(t, strings.Repeat("compressible ", 50))
	archived := func(resource []byte) []byte {
		data, err := os.ReadFile(craft(t, filepath.Join(dir, "sound.archive"), map[string][]byte{"a.mi": resource}))
		must(t, err)
		return data
	}
	sound := archived(resource)
	index := int(le.Uint64(sound[8:]))
	segment := index + 28 + 56
	picture := greyPicture("0")
	binary.BigEndian.PutUint64(picture[16:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(picture[29:], crc32.ChecksumIEEE(picture[12:29]))

	for _, c := range []struct {
		claim, file string
		data        []byte
		words       string
	}{
		{"index size", "a.archive", patched(sound, 16), "its index lies beyond"},
		{"entry count", "a.archive", patched(sound, index+16), "do not fit in its index"},
		{"segment count", "a.archive", patched(sound, index+20), "do not fit in its index"},
		{"decoded size", "a.archive", patched(patched(sound, segment+12), int(le.Uint64(sound[segment:]))+4), `"kind": "over a limit"`},
		{"name count", "a.archive", archived(patched(resource, 40+12+4)), `"kind": "malformed"`},
		{"export count", "a.archive", archived(patched(resource, 40+4*12+4)), `"kind": "malformed"`},
		{"JSON nesting", "a.mi.json", bytes.Repeat([]byte("["), 1<<20), "nests over"},
		{"picture size", "a.png", picture, "at most 16384 a side"},
	} {
		t.Run(c.claim, func(t *testing.T) {
			dir := inNewHome(t)
			file := filepath.Join(dir, c.file)
			must(t, os.WriteFile(file, c.data, 0o666))
			args := []string{"convert", file}
			if c.file == "a.archive" {
				args = []string{"verify", "--json", file}
			}
			cmd := exec.Command("sh", append([]string{"-c", `ulimit -d 262144 && ulimit -t 5 && exec xfmount "$@" --no-game`, "sh"}, args...)...)
			output, _ := cmd.CombinedOutput()
			if status := cmd.ProcessState.ExitCode(); status != exitFailed && status != exitPartial || !bytes.Contains(output, []byte(c.words)) {
				t.Errorf("exit status %d, want %q: %.600s", status, c.words, output)
			}
		})
	}
}
