package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"xfmount/convert"
	"xfmount/internal/overlay"
)

// The editor is a program that edits and packs the demo's mod until it is killed.
// Its actions are numbered, and each can be done twice to the same effect.

const (
	editedText    = "demo/lantern/en-us.json"
	editedTexture = "kill/grey.xbm"
	editedPicture = "kill/grey.png"
	editedSound   = "kill/sound.wem"
	passingSound  = "kill/passing.wem"
)

// The kinds of action.
const (
	saveText = iota
	savePicture
	saveSound
	addSound
	packEdits
	removeSound
	overwritePicture
	kindsOfAction
)

// kindOf goes through every kind twice, and then draws lots.
func kindOf(action int) int {
	if action < 2*kindsOfAction {
		return action % kindsOfAction
	}
	return rand.New(rand.NewPCG(2077, uint64(action))).IntN(kindsOfAction)
}

// modState is what the editor's resources hold.
type modState struct {
	Text, Grey, Sound, Passing string
}

func (m modState) after(action int) modState {
	switch kindOf(action) {
	case saveText: // a list of varying length, which an edit that is applied twice would spoil
		m.Text = strings.Repeat(fmt.Sprint(action, " "), 1+action%3)
	case savePicture, overwritePicture:
		m.Grey = strconv.Itoa(action % 5 * 60)
	case saveSound:
		m.Sound = strings.Repeat(fmt.Sprint(action, " "), 500)
	case addSound:
		m.Passing = strconv.Itoa(action)
	case removeSound:
		m.Passing = ""
	}
	return m
}

func openMod(mod string, writable bool, log io.Writer) (*session, error) {
	a := &app{stdout: io.Discard, stderr: log}
	a.start()
	return a.open(request{sources: []string{mod}, writable: writable, sourceFlags: sourceFlags{NoGame: true}})
}

// editorVariable makes the test program the editor.
const editorVariable = "XFMOUNT_TEST_EDITOR"

func init() {
	if os.Getenv(editorVariable) != "" {
		editor()
		os.Exit(exitDone)
	}
}

// editor MOD FIRST END STEP does the actions from FIRST up to END, and prints a line after each.
// Unless STEP is 0, it kills itself before that change of the overlay.
func editor() {
	var first, end int
	var fatalStep int64
	_, err := fmt.Sscan(strings.Join(os.Args[2:], " "), &first, &end, &fatalStep)
	exitOn(err)
	var steps atomic.Int64
	overlay.Step = func(op, _ string) error {
		if op != "create" && steps.Add(1) == fatalStep {
			self, err := os.FindProcess(os.Getpid())
			exitOn(err)
			exitOn(self.Kill())
			select {}
		}
		return nil
	}
	s, err := openMod(os.Args[1], true, io.Discard)
	exitOn(err)
	fmt.Println("ready")
	for action := first; action < end; action++ {
		exitOn(s.act(action))
		fmt.Println(action)
	}
	s.end(&err)
	exitOn(err)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitFailed)
	}
}

var (
	entryList = regexp.MustCompile(`(?s)"entries": \[.*?\]`)
	entryText = regexp.MustCompile(`"femaleVariant": "(\d+)"`)
)

func (s *session) act(action int) error {
	want := modState{}.after(action)
	switch kindOf(action) {
	case saveText:
		text, err := s.ReadFile(editedText + ".json")
		if err != nil {
			return err
		}
		var entries []string
		for word := range strings.FieldsSeq(want.Text) {
			entries = append(entries, `{"$type": "localizationPersistenceOnScreenEntry", "femaleVariant": "`+word+`"}`)
		}
		return s.saveAndRename(editedText+".json", entryList.ReplaceAllLiteral(text, []byte(`"entries": [`+strings.Join(entries, ",")+`]`)))
	case savePicture:
		return s.saveAndRename(editedPicture, greyPicture(want.Grey))
	case overwritePicture:
		if _, err := s.Stat(editedTexture); err != nil { // as on any disk, a save in place destroys the one before
			return err
		}
		return s.WriteFile(editedPicture, bytes.NewReader(greyPicture(want.Grey)))
	case saveSound:
		return s.saveAndRename(editedSound, []byte(want.Sound))
	case addSound:
		return s.saveAndRename(passingSound, []byte(want.Passing))
	case removeSound:
		return unlessMissing(s.Remove(passingSound))
	}
	report, err := s.Pack(context.Background(), nil)
	if len(report.Failed) > 0 {
		return fmt.Errorf("not packed: %v", report.Failed)
	}
	return err
}

func (s *session) saveAndRename(name string, data []byte) error {
	if err := s.WriteFile(name+".tmp", bytes.NewReader(data)); err != nil {
		return err
	}
	return s.Rename(name+".tmp", name)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func greyPicture(grey string) []byte {
	level, _ := strconv.Atoi(grey)
	picture := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	draw.Draw(picture, picture.Rect, image.NewUniform(color.Gray{Y: uint8(level)}), image.Point{}, draw.Src)
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // into memory
	return file.Bytes()
}

// state goes by the resources, since a saved sibling reads back as it is, imported or not.
func (s *session) state() (m modState, failure error) {
	read := func(name string, to func(convert.Resource) (convert.Content, error)) []byte {
		data, err := s.ReadFile(name)
		if err == nil && to != nil {
			var content convert.Content
			if content, err = to(convert.Resource{Path: name, Content: bytes.NewReader(data)}); err == nil {
				data, err = io.ReadAll(io.NewSectionReader(content, 0, content.Size()))
			}
		}
		failure = errors.Join(failure, unlessMissing(err))
		return data
	}
	var converter convert.Converter
	m.Sound, m.Passing = string(read(editedSound, nil)), string(read(passingSound, nil))
	for _, entry := range entryText.FindAllSubmatch(read(editedText, converter.ToJSON), -1) {
		m.Text += string(entry[1]) + " "
	}
	if picture, err := png.Decode(bytes.NewReader(read(editedTexture, converter.ToPNG))); err == nil {
		grey := color.GrayModel.Convert(picture.At(3, 3)).(color.Gray).Y
		m.Grey = strconv.Itoa((int(grey) + 30) / 60 * 60) // compression is not exact
	}
	return m, failure
}
