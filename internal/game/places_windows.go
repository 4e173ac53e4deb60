package game

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows/registry"
)

func systemPlaces(home string) places {
	programs, programs32 := os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)")
	p := places{
		steam: []string{
			filepath.Dir(registryValue(registry.CURRENT_USER, `Software\Valve\Steam`, "SteamExe")),
			filepath.Join(programs32, "Steam"),
		},
		epic: []string{
			filepath.Join(registryValue(registry.LOCAL_MACHINE, `Software\Wow6432Node\Epic Games\EpicGamesLauncher`, "AppDataPath"), "Manifests"),
			filepath.Join(os.Getenv("ProgramData"), `Epic\EpicGamesLauncher\Data\Manifests`),
		},
		config: []string{os.Getenv("AppData"), filepath.Join(home, ".config")},
		direct: []Installation{
			{registryValue(registry.LOCAL_MACHINE, `Software\Wow6432Node\GOG.com\Games\1423049311`, "path"), "GOG"},
			{filepath.Join(programs32, `GOG Galaxy\Games\Cyberpunk 2077`), "GOG"},
			{filepath.Join(programs, `Epic Games\Cyberpunk 2077`), "Epic"},
		},
	}
	for _, software := range []string{`SOFTWARE\`, `SOFTWARE\Wow6432Node\`} {
		p.direct = append(p.direct, installedPrograms(software+`Microsoft\Windows\CurrentVersion\Uninstall`)...)
	}
	return p
}

func installedPrograms(path string) (found []Installation) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.ENUMERATE_SUB_KEYS)
	if err != nil {
		return nil
	}
	defer key.Close()
	programs, _ := key.ReadSubKeyNames(0)
	for _, program := range programs {
		if strings.Contains(registryValue(key, program, "DisplayName"), "Cyberpunk 2077") {
			found = append(found, Installation{registryValue(key, program, "InstallLocation"), "Windows' list of programs"})
		}
	}
	return found
}

func registryValue(root registry.Key, path, name string) string {
	key, err := registry.OpenKey(root, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name)
	return value
}
