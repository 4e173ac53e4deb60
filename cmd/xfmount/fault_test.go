package main

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestFaults runs the scripts in which the disk or a source fails under a real mount.
func TestFaults(t *testing.T) {
	params := scriptParams(t, "testdata/faults")
	params.Cmds["disk"], params.Cmds["spare"] = smallDisk, awaitSpare
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Values[skipKey{}] = env.T()
		return setup(env)
	}
	testscript.Run(t, params)
}

// disk DIR OPTIONS mounts a tmpfs until the script ends, or skips the script where that is not allowed.
func smallDisk(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	ts.Check(os.Mkdir(dir, 0o777))
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", args[1], "tmpfs", dir).CombinedOutput(); err != nil {
		ts.Value(skipKey{}).(testscript.T).Skip("cannot mount a tmpfs: ", err, " ", string(output))
	}
	ts.Defer(func() { _ = exec.Command("umount", "--lazy", dir).Run() })
}

// spare OVERLAY waits until the mount has copied what a sibling was served from.
func awaitSpare(ts *testscript.TestScript, _ bool, args []string) {
	waitFor(ts, func() bool {
		copies, _ := os.ReadDir(ts.MkAbs(args[0] + "/versions"))
		return len(copies) > 0
	})
}

// skipKey finds the script's test among its values.
type skipKey struct{}
