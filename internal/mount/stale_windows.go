package mount

// ClearStale has nothing to do: WinFsp frees the mount point of a process that dies.
func ClearStale(string) (bool, error) { return false, nil }
