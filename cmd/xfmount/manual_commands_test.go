package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

// recipeStage is what the recipes assume: the sample mod, and a game that Steam knows of, with one mod installed.
const recipeStage = `
[!mount] skip 'no FUSE or WinFsp'
[!linux] skip 'the stand-in for Steam is laid out as on Linux'
env GAME='.home/.local/share/Steam/steamapps/common/Cyberpunk 2077'
mkdir $GAME/archive/pc/content $GAME/archive/pc/mod
cp Lantern.archive $GAME/archive/pc/content/basegame_1_engine.archive
exits 0 extract Lantern.archive -o .other --as raw,json --match en-us.json
replace .other/demo/lantern/en-us.json.json Skyline Broken
exits 0 pack .other -o Installed.archive
cp Installed.archive $GAME/archive/pc/mod/Installed.archive
mv Lantern.archive MyMod.archive
`

const steamFiles = `
-- .home/.local/share/Steam/steamapps/appmanifest_1091500.acf --
"AppState" { "installdir" "Cyberpunk 2077" }
`

// handSteps turn what a recipe's comments tell the reader to do into script.
var handSteps = map[*regexp.Regexp]string{
	regexp.MustCompile(`^# browse (\S+)$`):                     "! painted $1",
	regexp.MustCompile(`^# paint on (\S+)$`):                   "paint $1",
	regexp.MustCompile(`^# change "(.*)" to "(.*)" in (\S+)$`): "replace $3 '$1' '$2'",
	regexp.MustCompile(`^# copy (\S+) to ((\S+)/\S+)$`):        "mkdir $3\ncp $1 $2",
	regexp.MustCompile(`^# the mount is killed$`):              "end KILL any\nexits 0 unmount mnt",
}

// TestRecipes runs each recipe of the manual, and looks for the output that it shows.
func TestRecipes(t *testing.T) {
	dir := t.TempDir()
	for _, recipe := range strings.Split(readPage(t, "docs/recipes.md"), "\n## ")[1:] {
		title, _, _ := strings.Cut(recipe, "\n")
		script := recipeStage
		for _, block := range codeBlock.FindAllStringSubmatch(recipe, -1) {
			if block[1] == "text" {
				script += "shown '" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(block[2])), "\n", `\n`) + "'\n"
				continue
			}
			for line := range strings.Lines(block[2]) {
				script += scriptLine(t, strings.TrimSpace(line)) + "\n"
			}
		}
		name := strings.NewReplacer(" ", "_", ",", "").Replace(title) + ".txtar"
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script+steamFiles), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, manualParams(t, dir))
}

func manualParams(t *testing.T, dir string) testscript.Params {
	params := scriptParams(t, dir)
	params.Cmds["note"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("SHOWN", ts.Getenv("SHOWN")+ts.ReadFile("stdout"))
	}
	params.Cmds["shown"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if !regexp.MustCompile(args[0]).MatchString(ts.Getenv("SHOWN")) {
			ts.Fatalf("the commands printed:\n%s", ts.Getenv("SHOWN"))
		}
		ts.Setenv("SHOWN", "")
	}
	return params
}

func scriptLine(t *testing.T, line string) string {
	for step, script := range handSteps {
		if step.MatchString(line) {
			return step.ReplaceAllString(line, script)
		}
	}
	command, status, expectsFailure := strings.Cut(strings.ReplaceAll(line, `"`, "'"), "# exit status ")
	args, ok := strings.CutPrefix(command, "xfmount ")
	switch {
	case !ok:
		t.Fatalf("no test can follow %q", line)
	case strings.HasPrefix(args, "mount "):
		return args
	case !expectsFailure:
		status = "0"
	}
	return "exits " + status + " " + args + "\nnote"
}

// shownCommands returns the command lines of the help and of every page but the recipes.
func shownCommands(t *testing.T) (lines []string) {
	var shown strings.Builder
	for _, page := range manualPages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(readPage(t, page), -1) {
			if block[1] != "text" && page != "docs/recipes.md" {
				shown.WriteString(block[2])
			}
		}
	}
	eachCommand((&app{}).rootCommand(), func(cmd *cobra.Command) {
		if shown.WriteString(cmd.Example + "\n"); cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	})
	for line := range strings.Lines(shown.String()) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "  ") // a remark may follow
		if line, _, _ = strings.Cut(line, " > "); strings.HasPrefix(line, "xfmount ") {
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// needs are the steps that put in place what a command line mentions.
var needs = map[string]string{
	"base/":            looseFiles + gameFiles,
	"convert ":         looseFiles + "exits 0 convert lantern.mesh",
	"diff old":         looseFiles,
	"MyMod-1":          "cp MyMod.archive MyMod-1.0.archive\ncp Installed.archive MyMod-1.1.archive",
	"pack ":            "exits 0 extract MyMod.archive -o MyMod\nexits 0 extract MyMod.archive -o MyProject/source/archive",
	"restore ":         "exits 0 mv MyMod.archive demo other",
	"xfmount unmount ": "mount MyMod.archive mnt",
	" skate ":          frostbiteMod,
}

const gameFiles = `mkdir own/base/characters/common own/base/vehicles/a
cp shade_d.xbm own/base/characters/common/a.xbm
cp shade_d.xbm own/base/vehicles/a/a.xbm
cp lantern.mesh own/base/vehicles/a/v_sport2_quadra_type66.ent
exits 0 pack own -o own.archive
mv own.archive $GAME/archive/pc/content/basegame_2.archive
`

const frostbiteMod = `frostbite skate Board
frostbite newer Plank
mount skate mnt --out OtherMod
exits 0 cat newer items/board.ebx
cp stdout mnt/items/board.ebx
end INT 0
`

const looseFiles = `mkdir old new
exits 0 extract MyMod.archive -o .loose
cp .loose/demo/lantern/shade_d.xbm .loose/demo/lantern/lantern.mesh .
cp lantern.mesh old
cp lantern.mesh new
`

// onlyParsed are the lines that need the network, Windows or a desktop.
var onlyParsed = regexp.MustCompile(`data fetch|--oodle|D:\\|^xfmount \S+\.archive$`)

// TestShownCommands runs each of the other command lines, on the stage of the recipes.
func TestShownCommands(t *testing.T) {
	dir := t.TempDir()
	here := strings.NewReplacer(`"`, "'", " X:", " mnt", " car/source/raw", " mnt")
	for i, line := range shownCommands(t) {
		if onlyParsed.MatchString(line) {
			checkParses(t, line)
			continue
		}
		script := recipeStage
		for mention, steps := range needs {
			if strings.Contains(line, mention) {
				script += steps + "\n"
			}
		}
		if script += scriptLine(t, here.Replace(line)) + "\n"; strings.HasPrefix(line, "xfmount mount ") {
			script += "end INT 0\n"
		}
		name := fmt.Sprintf("%d_%s.txtar", i, strings.Fields(line)[1])
		if err := os.WriteFile(filepath.Join(dir, name), []byte(script+steamFiles), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, manualParams(t, dir))
}

func checkParses(t *testing.T, line string) {
	cmd, args, err := (&app{}).rootCommand().Find(word.FindAllString(line, -1)[1:])
	if err == nil {
		if err = cmd.ParseFlags(args); err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
	}
	if err != nil {
		t.Errorf("%s: %v", line, err)
	}
}
