package kraken_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"xfmount/compression"
	"xfmount/internal/kraken"
)

var cases = sync.OnceValue(generatedCases)

func TestEncodeKeepsTheGamesRules(t *testing.T) {
	for _, c := range cases() {
		if err := kraken.CheckStrict(c.stream, c.raw); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		if most := len(c.raw) + 2*(len(c.raw)/(2*chunk)+1); len(c.stream) > most {
			t.Errorf("%s: grew to %d bytes", c.name, len(c.stream))
		}
	}
}

func TestEncodeAppends(t *testing.T) {
	if got := kraken.Encode([]byte("head"), nil, compression.Default); string(got) != "head" {
		t.Errorf("empty input gave %q", got)
	}
	for _, n := range []int{1000, 9 * chunk} {
		raw := mixture(1, n)
		want := append([]byte("head"), kraken.Encode(nil, raw, compression.Fast)...)
		if !bytes.Equal(kraken.Encode([]byte("head"), raw, compression.Fast), want) {
			t.Errorf("%d bytes: the stream depends on what it is appended to", n)
		}
	}
}

func TestEncodeIsTheSameOnAnyNumberOfCores(t *testing.T) {
	var raw []byte
	for seed := range uint64(45) {
		raw = append(raw, mixture(seed%11, 120_000)...)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := kraken.Encode(nil, raw, compression.Default)
	if err := kraken.CheckStrict(want, raw); err != nil {
		t.Fatal(err)
	}
	if once := len(kraken.Encode(nil, raw[:11*120_000], compression.Default)); len(want) > 2*once {
		t.Errorf("four repeats take %d bytes and one %d: matches do not cross jobs", len(want), once)
	}
	runtime.GOMAXPROCS(5)
	if !bytes.Equal(kraken.Encode(nil, raw, compression.Default), want) {
		t.Error("five cores give another stream than one")
	}
}

// oozScript prints the name of each case that ooz does not decode to its raw bytes.
const oozScript = `
const { pathToFileURL } = require('node:url');
import(pathToFileURL(require.resolve('ooz-wasm'))).then(({ decompress }) => {
	for (const { Name, Stream, Raw } of JSON.parse(require('node:fs').readFileSync(0))) {
		const raw = Buffer.from(Raw, 'base64');
		try {
			if (!raw.equals(decompress(Buffer.from(Stream, 'base64'), raw.length))) throw 'other bytes';
		} catch (cause) {
			console.log(Name + ': ' + cause);
		}
	}
});`

// checkWithOoz decodes streams with an independent decoder, npm's ooz-wasm.
func checkWithOoz(t *testing.T, all []generatedCase) {
	if err := exec.Command("node", "-e", "require.resolve('ooz-wasm')").Run(); err != nil {
		if os.Getenv("XFMOUNT_REQUIRE_TOOLS") == "1" {
			t.Fatal("node with ooz-wasm in NODE_PATH is required:", err)
		}
		t.Skip("no node with ooz-wasm in NODE_PATH:", err)
	}
	type oozCase struct {
		Name        string
		Stream, Raw []byte
	}
	var list []oozCase
	for _, c := range all {
		list = append(list, oozCase{c.name, c.stream, c.raw})
	}
	input, err := json.Marshal(list)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.Command("node", "-e", oozScript)
	node.Stdin = bytes.NewReader(input)
	if failures, err := node.CombinedOutput(); err != nil || len(failures) > 0 {
		t.Errorf("ooz: %v\n%s", err, failures)
	}
}

func TestOozDecodesGeneratedData(t *testing.T) { checkWithOoz(t, cases()) }

func TestOozDecodesRealData(t *testing.T) {
	var all []generatedCase
	for i, segment := range segments(t) {
		if i%7 == 0 && segment.size < 2*chunk {
			raw := segment.decode(t)
			all = append(all, generatedCase{segment.name, raw, kraken.Encode(nil, raw, compression.Default)})
		}
	}
	checkWithOoz(t, all)
}

func FuzzEncode(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(mixture(seed, 100<<(seed%5)), uint8(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte, level uint8) {
		if err := kraken.CheckStrict(kraken.Encode(nil, raw, levels[level%3]), raw); err != nil {
			t.Fatal(err)
		}
	})
}
