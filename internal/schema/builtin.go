package schema

type table struct{}

func builtIn() *table { return nil }

func (*table) class(string) *Class { return nil }
func (*table) enum(string) *Enum   { return nil }
