// Package gltftest judges GLB files in tests: by Khronos's validator, and
// against the fingerprints that come with the corpus.
package gltftest

import (
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// validatorScript reads length-prefixed names and files, and prints a line for each error.
const validatorScript = `
const fs = require('fs'), validator = require('gltf-validator');
function read(size) {
	const data = Buffer.alloc(size);
	for (let at = 0, n; at < size; at += n) if (!(n = fs.readSync(0, data, at, size - at))) return null;
	return data;
}
function next() { const size = read(4); return size && read(size.readUInt32LE()); }
(async () => {
	for (let name; name = next();) {
		const report = await validator.validateBytes(new Uint8Array(next()), {maxIssues: 0, writeTimestamp: false});
		for (const m of report.issues.messages.filter(m => m.severity == 0).slice(0, 5))
			console.log(name + ': ' + m.code + ' at ' + m.pointer + ': ' + m.message);
	}
})().catch(e => { console.log(String(e)); process.exit(1); });
`

// ToolsRequired tells whether every check by an outside tool must run, as in CI.
func ToolsRequired() bool { return os.Getenv("XFMOUNT_REQUIRE_TOOLS") == "1" }

// Missing skips a test for want of a tool, or fails it where all tools are required.
func Missing(t testing.TB, tool string) {
	t.Helper()
	if ToolsRequired() {
		t.Fatalf("%s is not installed", tool)
	}
	t.Skipf("%s is not installed", tool)
}

// Validator returns a function that hands a file to Khronos's validator, of
// which one process serves the whole test. Errors fail the test when it ends.
func Validator(t testing.TB) func(name string, glb []byte) {
	t.Helper()
	if exec.Command("node", "-e", "require.resolve('gltf-validator')").Run() != nil {
		Missing(t, "npm's gltf-validator (looked for in NODE_PATH)")
	}
	var report strings.Builder
	node := exec.Command("node", "-e", validatorScript)
	node.Stdout, node.Stderr = &report, &report
	input, err := node.StdinPipe()
	if err == nil {
		err = node.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		if err := node.Wait(); err != nil || report.Len() > 0 {
			t.Errorf("the glTF validator found errors (exit: %v):\n%s", err, &report)
		}
	})
	return func(name string, glb []byte) {
		send(t, input, []byte(name))
		send(t, input, glb)
	}
}

func send(t testing.TB, w io.Writer, data []byte) {
	for _, part := range [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data} {
		if _, err := w.Write(part); err != nil {
			t.Fatalf("writing to the glTF validator: %v", err)
		}
	}
}
