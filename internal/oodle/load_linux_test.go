package oodle

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"xfmount/internal/fault"
)

func TestRefusedOffWindows(t *testing.T) {
	if _, err := Open(InGame("game")); !errors.Is(err, fault.Unsupported) || !strings.Contains(err.Error(), "Windows") {
		t.Errorf("error %v", err)
	}
}

// TestUnderWine builds the stand-in DLLs and runs the Windows tests on them.
func TestUnderWine(t *testing.T) {
	if testing.Short() {
		t.Skip("Wine is slow to start")
	}
	for _, tool := range []string{"wine", "x86_64-w64-mingw32-gcc", "openssl", "osslsigncode"} {
		if _, err := exec.LookPath(tool); err != nil {
			if os.Getenv("XFMOUNT_REQUIRE_TOOLS") == "1" {
				t.Fatal(err)
			}
			t.Skip(err)
		}
	}
	dir := t.TempDir()
	buildStandIns(t, dir)
	wine := exec.Command("../../.ci/wine", "-count=1", "-v", "-run=StandIn", "./internal/oodle")
	wine.Env = append(os.Environ(), standInsVariable+"=Z:"+dir)
	if output, err := wine.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS")) || bytes.Contains(output, []byte("--- SKIP")) {
		t.Errorf("%v\n%s", err, output)
	}
}

func buildStandIns(t *testing.T, dir string) {
	run := func(command string, more ...string) {
		words := append(strings.Fields(command), more...)
		tool := exec.Command(words[0], words[1:]...)
		tool.Dir = dir
		if output, err := tool.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	source, err := filepath.Abs("testdata/standin.c")
	if err != nil {
		t.Fatal(err)
	}
	run("x86_64-w64-mingw32-gcc -shared -s -o unsigned.dll", source)

	run("openssl genrsa -out root.key 2048")
	run("openssl genrsa -out signer.key 2048")
	run("openssl req -x509 -key root.key -out root.pem -subj", "/CN=xfmount test root")
	const game, byRoot = "/O=CD PROJEKT S.A./CN=CD PROJEKT S.A.", " -CA root.pem -CAkey root.key"
	for _, c := range []struct{ name, subject, issuer string }{
		{"signed", game, byRoot},
		{"wrong-signer", "/O=Another Studio/CN=CD PROJEKT S.A.", byRoot},
		{"self-signed", game, ""},
	} {
		run("openssl req -x509 -key signer.key -out signer.pem -addext extendedKeyUsage=codeSigning"+c.issuer, "-subj", c.subject)
		run("osslsigncode sign -certs signer.pem -key signer.key -h sha256 -in unsigned.dll -out " + c.name + ".dll")
	}

	signed, err := os.ReadFile(filepath.Join(dir, "signed.dll"))
	if err != nil {
		t.Fatal(err)
	}
	tampered := bytes.Replace(signed, []byte("DOS mode"), []byte("DOS mood"), 1)
	for name, content := range map[string][]byte{"tampered.dll": tampered, "no-extension": signed} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
