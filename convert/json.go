package convert

import (
	"xfmount/internal/fault"
	"xfmount/internal/jsonexport"
)

// ToJSON returns a resource in WolvenKit's JSON. Omitted properties are filled
// in for the classes whose defaults are known: the built-in ones, and with a
// type pack all. Large buffers are read only when their part of the text is.
func (c *Converter) ToJSON(r Resource) (_ Content, err error) {
	defer fault.Recover(&err)
	f, err := r.open()
	if err != nil {
		return nil, err
	}
	document, err := jsonexport.Export(f, jsonexport.Options{Types: c.Types.schema(), Names: c.Names, Path: r.Path})
	if err != nil {
		return nil, err
	}
	return document, nil
}
