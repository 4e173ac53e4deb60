package desktop

import (
	"errors"

	"golang.org/x/sys/windows/registry"
)

// verbKey adds to the menu without taking the extension over from another program.
const verbKey = `Software\Classes\SystemFileAssociations\.archive\shell\xfmount`

// Install adds the entry for the current user.
func Install(program string) error {
	return errors.Join(setDefault(verbKey, EntryName), setDefault(verbKey+`\command`, `"`+program+`" "%1"`))
}

func setDefault(path, value string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	if err != nil {
		return err
	}
	return errors.Join(key.SetStringValue("", value), key.Close())
}

// Uninstall removes the entry, if it is there.
func Uninstall() error {
	for _, path := range []string{verbKey + `\command`, verbKey} {
		if err := registry.DeleteKey(registry.CURRENT_USER, path); err != nil && !errors.Is(err, registry.ErrNotExist) {
			return err
		}
	}
	return nil
}
