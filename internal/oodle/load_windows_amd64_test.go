package oodle

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"xfmount/compression"
	"xfmount/internal/fault"
	"xfmount/internal/kark"
	"xfmount/internal/kraken"
)

// ranVariable is set by the stand-in as soon as it is loaded.
const ranVariable = "STAND_IN_RAN"

func standIn(t *testing.T, name string) string {
	dir := os.Getenv(standInsVariable)
	if dir == "" {
		t.Skip("TestUnderWine, on Linux, builds the stand-in DLLs and runs this test")
	}
	t.Setenv(ranVariable, "")
	return filepath.Join(dir, name)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// trustTestRoot makes the test's own authority trusted in this Wine prefix.
func trustTestRoot(t *testing.T) {
	root, _ := pem.Decode(must(os.ReadFile(standIn(t, "root.pem"))))
	certificate := must(windows.CertCreateCertificateContext(windows.X509_ASN_ENCODING, &root.Bytes[0], uint32(len(root.Bytes))))
	// Wine saves a store's changes when it is closed.
	change := func(edit func(store windows.Handle) error) {
		store := must(windows.CertOpenSystemStore(0, windows.StringToUTF16Ptr("ROOT")))
		if err := errors.Join(edit(store), windows.CertCloseStore(store, 0)); err != nil {
			t.Fatal(err)
		}
	}
	change(func(store windows.Handle) error {
		return windows.CertAddCertificateContextToStore(store, certificate, windows.CERT_STORE_ADD_ALWAYS, nil)
	})
	t.Cleanup(func() {
		change(func(store windows.Handle) error {
			return windows.CertDeleteCertificateFromStore(must(windows.CertFindCertificateInStore(
				store, windows.X509_ASN_ENCODING, 0, windows.CERT_FIND_EXISTING, unsafe.Pointer(certificate), nil)))
		})
	})
}

func TestStandInSignatures(t *testing.T) {
	trustTestRoot(t)
	for name, refusal := range map[string]string{
		"signed.dll":       "",
		"unsigned.dll":     "not signed",
		"tampered.dll":     "changed after it was signed",
		"wrong-signer.dll": "Another Studio",
		"self-signed.dll":  "not from an authority",
		"no-extension":     "does not end in .dll",
		"missing.dll":      "not found",
	} {
		l, err := Open(standIn(t, name))
		if err == nil {
			l.Close()
		}
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: error %v, want %q", name, err, refusal)
		}
		if ran := os.Getenv(ranVariable) != ""; ran != (refusal == "") {
			t.Errorf("%s: ran is %v", name, ran)
		}
	}
}

// openByHash accepts an unsigned DLL as the game's known one is accepted.
func openByHash(t *testing.T, path string) *Library {
	known := trust{hashes: []string{fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(path))))}}
	l := must(open(path, known.load))
	t.Cleanup(l.Close)
	return l
}

func TestStandInAsCodec(t *testing.T) {
	kark.Register(kark.Compare(openByHash(t, standIn(t, "unsigned.dll"))))
	defer kark.Register(nil)
	raw := bytes.Repeat([]byte("wake up "), 100)
	frame := kark.Frame(raw, compression.Default)
	if string(frame[kark.HeaderSize:]) != "\xCC\x06"+string(raw) {
		t.Fatalf("the DLL did not make this frame: %q", frame)
	}
	got := make([]byte, len(raw)+1)
	if err := kark.DecodeInto(got[:len(raw)], frame); err != nil || string(got) != string(raw)+"\x00" {
		t.Errorf("got %q, error %v", got, err)
	}
	if err := kark.DecodeStream(raw, kraken.Encode(nil, raw, compression.Fast)); !errors.Is(err, fault.Malformed) {
		t.Errorf("a stream that only the built-in codec reads: error %v", err)
	}
}

func TestStandInIsLockedOnlyWhileInUse(t *testing.T) {
	path := standIn(t, "unsigned.dll")
	writable := func() bool {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		return err == nil && file.Close() == nil
	}
	held := must(hold(path))
	if writable() || os.Rename(path, path+".old") == nil {
		t.Error("the file can be changed while it is being checked")
	}
	held.Close()
	l := openByHash(t, path)
	if writable() {
		t.Error("the file can be changed while it is loaded")
	}
	if l.Close(); !writable() {
		t.Error("the file is still locked after Close")
	}
}
