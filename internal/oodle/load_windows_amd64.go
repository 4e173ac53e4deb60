package oodle

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

// load checks the file and loads it. It is held open throughout, shared for
// reading only, so nobody can change or replace it between the two.
func (t trust) load(path string) (*module, error) {
	file, err := hold(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A link in path could be pointed elsewhere. The final path has none.
	final, err := finalPath(file)
	if err != nil {
		return nil, err
	}
	// Windows adds .dll to a name with no extension, which is another file.
	if !strings.EqualFold(filepath.Ext(final), ".dll") {
		return nil, errors.New("its name does not end in .dll")
	}
	if err := t.check(file, final); err != nil {
		return nil, err
	}
	// What it imports must not come from its own folder, where nothing is checked.
	handle, err := windows.LoadLibraryEx(final, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return nil, err
	}
	return bind(handle)
}

func hold(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

func finalPath(file *os.File) (string, error) {
	name := make([]uint16, windows.MAX_LONG_PATH)
	_, err := windows.GetFinalPathNameByHandle(windows.Handle(file.Fd()), &name[0], uint32(len(name)), 0)
	return windows.UTF16ToString(name), err
}

func bind(handle windows.Handle) (*module, error) {
	var decompress func(src []byte, srcSize int, dst []byte, rawSize int, fuzzSafe, checkCRC, verbosity int32,
		dictionary, dictionarySize, callback, callbackData, scratch, scratchSize uintptr, threadPhase int32) int64
	var compress func(compressor int32, src []byte, srcSize int, dst []byte, level int32,
		options, dictionary, longRangeMatcher, scratch, scratchSize uintptr) int64
	unload := func() { _ = windows.FreeLibrary(handle) }
	for name, function := range map[string]any{"OodleLZ_Decompress": &decompress, "OodleLZ_Compress": &compress} {
		address, err := windows.GetProcAddress(handle, name)
		if err != nil {
			unload()
			return nil, fmt.Errorf("it has no function %s", name)
		}
		purego.RegisterFunc(function, address)
	}
	const fuzzSafe, bothPhases, compressorKraken = 1, 3, 8
	return &module{
		decompress: func(dst, stream []byte) int64 {
			return decompress(stream, len(stream), dst, len(dst), fuzzSafe, 0, 0, 0, 0, 0, 0, 0, 0, bothPhases)
		},
		compress: func(dst, raw []byte, level int32) int64 {
			return compress(compressorKraken, raw, len(raw), dst, level, 0, 0, 0, 0, 0)
		},
		unload: unload,
	}, nil
}
