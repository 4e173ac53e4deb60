package desktop

import (
	"testing"

	"golang.org/x/sys/windows/registry"
)

func installedCommand() string {
	key, err := registry.OpenKey(registry.CURRENT_USER, verbKey+`\command`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	command, _, _ := key.GetStringValue("")
	return command
}

func TestInstallAndUninstall(t *testing.T) {
	if installedCommand() != "" {
		t.Skip("this user has the entry installed, and the test would remove it")
	}
	if err := Install(`C:\My Tools\xfmount.exe`); err != nil {
		t.Fatal(err)
	}
	if got, want := installedCommand(), `"C:\My Tools\xfmount.exe" "%1"`; got != want {
		t.Errorf("the command is %s, want %s", got, want)
	}
	for range 2 {
		if err := Uninstall(); err != nil || installedCommand() != "" {
			t.Errorf("after Uninstall: %v, command %q", err, installedCommand())
		}
	}
}
