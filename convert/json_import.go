package convert

import (
	"bytes"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/jsonimport"
)

// FromJSON applies a saved JSON to its resource, or makes a new resource from it.
// It reads every version of WolvenKit's JSON from 0.0.1, with keys in any order.
//
// Only the values that differ from the served JSON are touched, so the classes
// involved need not be known. A new resource, or a property that the resource
// does not store yet, needs a class that is built in or in Types. A key, an enum
// member or a number that cannot be stored is refused with its line and path.
func (c *Converter) FromJSON(e Edit) (result Result, err error) {
	defer fault.Recover(&err)
	options := jsonimport.Options{Types: c.Types.schema(), Names: c.Names, Warn: c.Warn}
	var f *cr2w.File
	if e.Current == nil {
		f, err = jsonimport.Create(e.Saved, options)
	} else {
		f, result.Overlaps, err = jsonimport.Patch(e.Saved, e.Current, e.Served, options)
	}
	if err != nil || f == nil {
		return Result{}, err
	}
	if result.Resource, err = c.save(f); err != nil || bytes.Equal(result.Resource, e.Current) {
		return Result{}, err
	}
	return result, nil
}
