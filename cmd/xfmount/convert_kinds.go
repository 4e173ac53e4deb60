package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"xfmount/internal/diskfile"
	"xfmount/internal/filetype"
	"xfmount/internal/game"
	"xfmount/vfs"
)

// chooseExport picks, among the siblings that a resource has, the one that the name out asks for.
func chooseExport(offered []vfs.Sibling, resource, out string) (vfs.Sibling, error) {
	if len(offered) == 0 {
		return vfs.Sibling{}, fmt.Errorf("%s is in a format that xfmount does not convert", resource)
	}
	slices.SortStableFunc(offered, byEnding)
	if out == "" {
		visual := slices.IndexFunc(offered, func(row vfs.Sibling) bool { return row.Kind == "png" || row.Kind == "glb" })
		return offered[max(visual, 0)], nil
	}
	for _, row := range slices.Backward(offered) { // .textured.glb before .glb
		if hasSuffixFold(out, row.To) {
			return row, nil
		}
	}
	var endings []string
	for _, row := range offered {
		if sameExtension(out, row.To) { // .dds will do for .xbm.dds
			return row, nil
		}
		endings = append(endings, row.To)
	}
	return vfs.Sibling{}, fmt.Errorf("%s cannot become %s: end the name with one of %s; `xfmount extract --as png` gives a mask's layers and an atlas's parts", resource, out, strings.Join(endings, " "))
}

// chooseImport picks the kind of a loose sibling and names its resource. Both follow the
// input's name, but the extension of like, a resource that the user named, comes first.
func chooseImport(rows []vfs.Sibling, input, like string) (_ vfs.Sibling, resource string, _ error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row vfs.Sibling) bool {
		return row.Import == nil || row.Parts != nil || !sameExtension(input, row.To)
	})
	slices.SortStableFunc(rows, byEnding)
	name := filepath.Base(input)
	if extension := filepath.Ext(like); extension != "" {
		for _, row := range rows {
			if hasSuffixFold(like, row.From) {
				return row, trimSuffixFold(strings.TrimSuffix(name, filepath.Ext(name)), extension) + extension, nil
			}
		}
	}
	for _, row := range slices.Backward(rows) {
		if hasSuffixFold(name, row.To) {
			return row, trimSuffixFold(name, row.To) + row.From, nil
		}
	}
	if len(rows) > 0 {
		return vfs.Sibling{}, "", fmt.Errorf("%s cannot make a resource alone: name the %s that it came from with --original", input, rows[0].From)
	}
	return vfs.Sibling{}, "", fmt.Errorf("%s is neither a game resource nor a kind of file that becomes one", input)
}

// checkResourceName refuses to write a resource under a name that is meant for something else.
func checkResourceName(rows []vfs.Sibling, input, out string) error {
	isSibling := slices.ContainsFunc(rows, func(row vfs.Sibling) bool {
		return filepath.Ext(out) != "" && filetype.FormatOf(out) != filetype.CR2W && sameExtension(out, row.To)
	})
	if isSibling || game.IsArchiveName(filepath.Base(out)) || out != "" && diskfile.Resolve(out) == diskfile.Resolve(input) {
		return usageErrorf("%s becomes a resource, which cannot be named %s: give -o the resource's extension; `xfmount pack` makes archives", input, out)
	}
	return nil
}

func siblingName(resource string, row vfs.Sibling) string {
	return trimSuffixFold(resource, row.From) + row.To
}

// byEnding puts the shortest ending, and so the plainest sibling, first.
func byEnding(a, b vfs.Sibling) int { return cmp.Compare(len(a.To), len(b.To)) }

func sameExtension(a, b string) bool { return strings.EqualFold(filepath.Ext(a), filepath.Ext(b)) }

func hasSuffixFold(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

func trimSuffixFold(name, suffix string) string {
	if hasSuffixFold(name, suffix) {
		return name[:len(name)-len(suffix)]
	}
	return name
}
