package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"xfmount/internal/fb"
	"xfmount/internal/fb/fbtest"
)

// frostbiteGame writes a game with the one asset items/board.ebx: frostbite DIR NAME.
func frostbiteGame(ts *testscript.TestScript, _ bool, args []string) {
	data := fbtest.NewData(ts.MkAbs(args[0]))
	board := data.EBX("items/board", fbtest.EBX(args[1], "RFL2"))
	data.WriteTOC("items", fb.TOC{Bundles: []fb.Bundle{data.Bundle("win32/boards", board)}})
}
