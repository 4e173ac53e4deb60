package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const mainPackage = "./cmd/xfmount"

type target struct{ os, arch string }

// environment pins the settings of Go that would change the program's bytes.
func (t target) environment() []string {
	cgo := "0"
	if t.os == "darwin" {
		cgo = "1"
	}
	return []string{
		"GOOS=" + t.os, "GOARCH=" + t.arch, "CGO_ENABLED=" + cgo,
		"GOFLAGS=-trimpath", "GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOWORK=off",
	}
}

func (t target) compile(version string) (file, error) {
	program := file{name: "xfmount", executable: true}
	if t.os == "windows" {
		program.name += ".exe"
	}
	dir, err := os.MkdirTemp("", "xfmount-release-")
	if err != nil {
		return program, err
	}
	defer os.RemoveAll(dir)
	built := filepath.Join(dir, program.name)
	_, err = output(t.environment(), "go", "build", "-ldflags=-s -w -X main.stampedVersion=v"+version, "-o", built, mainPackage)
	if err == nil {
		program.data, err = os.ReadFile(built)
	}
	return program, err
}

// describeCommit returns the version and the date of the commit that is checked out.
func describeCommit() (version string, date time.Time, err error) {
	commit, err := output(nil, "git", "log", "-1", "--no-show-signature", "--format=%ct %H")
	if err != nil {
		return "", date, err
	}
	stamp, hash, _ := strings.Cut(commit, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return "", date, err
	}
	date = time.Unix(seconds, 0).UTC()
	tags, err := output(nil, "git", "tag", "--points-at=HEAD", "--sort=version:refname", "--list", "v[0-9]*")
	if tag, _, tagged := strings.Cut(tags, "\n"); tagged {
		return tag[1:], date, err
	}
	return fmt.Sprintf("0.0.0-%s-%.12s", date.Format("20060102150405"), hash), date, err
}

// output runs a program with some more variables, and returns what it prints.
func output(environment []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(printed), nil
}
