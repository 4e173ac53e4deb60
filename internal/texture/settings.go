package texture

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"xfmount/internal/dds"
	"xfmount/internal/pixel"
)

// Settings is the part of a texture's setup that says how it is stored and used.
// The strings are members of the game's enums.
type Settings struct {
	Group, Compression, RawFormat string
	Gamma, Mips, Streamable       bool
}

const (
	uncompressed  = "TCM_None"
	premultiplied = "TCM_DXTAlpha"
	normalMap     = "TCM_Normalmap"
	bestColour    = "TCM_QualityColor"
	trueColour    = "TRF_TrueColor"
	floatGrey     = "TRF_HDRFloatGrayscale"
	colourGroup   = "TEXG_Generic_Color"
	greyGroup     = "TEXG_Generic_Grayscale"
	lutGroup      = "TEXG_Generic_LUT"
)

type namedFormat struct {
	name   string
	format pixel.Format
}

// Where several names mean one format, the first is the one that an import chooses.
var (
	compressions = []namedFormat{
		{"TCM_DXTNoAlpha", pixel.BC1}, {"TCM_Normals", pixel.BC1}, {"TCM_Normals_DEPRECATED", pixel.BC1},
		{"TCM_DXTAlphaLinear", pixel.BC3}, {premultiplied, pixel.BC3},
		{"TCM_NormalsHigh", pixel.BC3}, {"TCM_NormalsHigh_DEPRECATED", pixel.BC3},
		{"TCM_NormalsGloss", pixel.BC3}, {"TCM_NormalsGloss_DEPRECATED", pixel.BC3},
		{"TCM_QualityR", pixel.BC4},
		{"TCM_QualityRG", pixel.BC5}, {normalMap, pixel.BC5},
		{"TCM_HalfHDR_Unsigned", pixel.BC6H}, {"TCM_HalfHDR", pixel.BC6H}, {"TCM_HalfHDR_Signed", pixel.BC6HSigned},
		{bestColour, pixel.BC7},
	}
	rawFormats = []namedFormat{
		{trueColour, pixel.RGBA8}, {"TRF_Invalid", pixel.RGBA8},
		{"TRF_Grayscale", pixel.R8}, {"TRF_Grayscale_Font", pixel.A8}, {"TRF_R8G8", pixel.RG8},
		{"TRF_DeepColor", pixel.RGBA16}, {"TRF_HDRHalf", pixel.RGBA16Float}, {"TRF_HDRFloat", pixel.RGBA32Float},
		{floatGrey, pixel.R32Float}, {floatGrey, pixel.R16Float}, {"TRF_R32UI", pixel.R32UInt},
	}
)

// formats returns what the settings can mean; the data's size decides among several.
func (s Settings) formats() (formats []pixel.Format) {
	table, name := compressions, s.Compression
	if name == uncompressed {
		table, name = rawFormats, s.RawFormat
	}
	for _, entry := range table {
		if entry.name == name {
			formats = append(formats, entry.format)
		}
	}
	return formats
}

// storing returns settings for the data of a DDS, or false if the game has none.
func (s Settings) storing(h dds.Header) (Settings, bool) {
	s.Gamma = s.Gamma || h.SRGB // many editors leave the mark out
	holds := func(entry namedFormat) bool { return entry.format == h.Format }
	switch i, j := slices.IndexFunc(compressions, holds), slices.IndexFunc(rawFormats, holds); {
	case slices.Contains(s.formats(), h.Format):
	case h.Format == pixel.BC3 && h.Premultiplied:
		s.Compression = premultiplied
	case h.Format == pixel.BC5 && strings.HasSuffix(s.Group, "_Normal"):
		s.Compression = normalMap
	case i >= 0:
		s.Compression = compressions[i].name
	case j >= 0:
		s.Compression, s.RawFormat = uncompressed, rawFormats[j].name
	default:
		return s, false
	}
	return s, true
}

func (s Settings) meaning(format pixel.Format) pixel.Meaning {
	switch {
	case s.Compression == normalMap:
		return pixel.Normal
	case s.Gamma && dds.HasSRGB(format):
		return pixel.SRGB
	}
	return pixel.Linear
}

// byName holds WolvenKit's rules for a new texture. The first that matches its stem wins.
var byName = []struct {
	stem     *regexp.Regexp
	settings Settings
}{
	{regexp.MustCompile(`_n$|nm$|normal`), Settings{"TEXG_Generic_Normal", normalMap, trueColour, false, true, true}},
	{regexp.MustCompile(`_r$|_m$|rm$`), Settings{greyGroup, "TCM_QualityR", "TRF_Grayscale", false, true, true}},
	{regexp.MustCompile(`_data$`), Settings{"TEXG_Generic_Data", uncompressed, trueColour, false, false, true}},
	{regexp.MustCompile(`_lut$`), Settings{lutGroup, uncompressed, "TRF_DeepColor", false, false, false}},
	{regexp.MustCompile(`_icon`), Settings{"TEXG_Generic_UI", premultiplied, trueColour, true, false, false}},
}

var (
	blendedStem = regexp.MustCompile(`_(decal|icon|overlay|alpha)|(decal|icons?|overlay|alpha)_`)
	maskStem    = regexp.MustCompile(`_[rm]$`)
)

// settingsFor chooses a new texture's settings by its name, and says whether its
// colour is to be multiplied by its alpha.
func settingsFor(file string, picture pixel.Image) (s Settings, premultiply bool) {
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	stem = strings.TrimRight(stem, "0123456789")
	s = Settings{colourGroup, bestColour, trueColour, true, true, true}
	for _, rule := range byName {
		if rule.stem.MatchString(stem) {
			s = rule.settings
			break
		}
	}
	if s.Group == greyGroup && picture.HasColour() { // a skin's _rm map uses three channels
		s.Compression, s.RawFormat = bestColour, trueColour
	}
	blended := blendedStem.MatchString(stem) && !maskStem.MatchString(stem) && s.Compression != normalMap
	return s, s.Compression == premultiplied || blended
}
