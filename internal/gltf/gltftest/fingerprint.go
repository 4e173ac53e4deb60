package gltftest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"xfmount/internal/gltf"
)

// Parsed is a GLB whose methods fail the test instead of returning errors.
type Parsed struct {
	*gltf.Model
	t testing.TB
}

// Parse reads a GLB that must be sound.
func Parse(t testing.TB, glb []byte) Parsed {
	t.Helper()
	model, err := gltf.Parse(glb)
	if err != nil {
		t.Fatal(err)
	}
	return Parsed{model, t}
}

// Values reads an accessor.
func (p Parsed) Values(accessor int) []float32 {
	p.t.Helper()
	values, err := p.Floats(accessor)
	if err != nil {
		p.t.Fatal(err)
	}
	return values
}

// Contents is what a GLB shows, under the keys that the corpus's fingerprints have,
// such as "joints" and "submesh_00_LOD_1 NORMAL".
type Contents struct {
	Names   map[string][]string
	Numbers map[string][]float32
}

// Contents lists the meshes, skins and clips.
func (p Parsed) Contents() Contents {
	c := Contents{map[string][]string{}, map[string][]float32{}}
	for _, mesh := range p.Meshes {
		c.addMesh(p, mesh)
	}
	for _, skin := range p.Skins {
		c.add("rig inverseBindMatrices", p.Values(*skin.InverseBindMatrices))
		for _, joint := range skin.Joints {
			local := p.Nodes[joint]
			local.Scale = nil
			translation, rotation := local.Local().Translation(), local.Local().Rotation()
			c.Names["joints"] = append(c.Names["joints"], local.Name)
			c.add("rig translations", translation[:])
			c.add("rig rotations", withoutSigns(rotation[:]))
		}
	}
	for _, clip := range p.Animations {
		c.addClip(p, clip)
	}
	return c
}

func (c Contents) add(key string, values []float32) {
	c.Numbers[key] = append(c.Numbers[key], values...)
}

func (c Contents) addMesh(p Parsed, mesh gltf.Mesh) {
	var extras struct{ MaterialNames, TargetNames []string }
	if mesh.Extras != nil && json.Unmarshal(mesh.Extras, &extras) != nil {
		p.t.Errorf("%s has the extras %s", mesh.Name, mesh.Extras)
	}
	c.Names["meshes"] = append(c.Names["meshes"], mesh.Name)
	c.Names[mesh.Name+" materialNames"], c.Names[mesh.Name+" targetNames"] = extras.MaterialNames, extras.TargetNames
	for _, primitive := range mesh.Primitives {
		c.add(mesh.Name+" indices", p.Values(*primitive.Indices))
		for attribute, accessor := range primitive.Attributes {
			c.add(mesh.Name+" "+attribute, p.Values(accessor))
		}
		for _, target := range primitive.Targets {
			for attribute, accessor := range target {
				c.add(mesh.Name+" targets "+attribute, p.Values(accessor))
			}
		}
	}
}

func (c Contents) addClip(p Parsed, clip gltf.Animation) {
	c.Names["clips"] = append(c.Names["clips"], clip.Name)
	label := func(channel gltf.Channel) string {
		return p.Nodes[channel.Target.Node].Name + " " + channel.Target.Path
	}
	byLabel := func(a, b gltf.Channel) int { return strings.Compare(label(a), label(b)) }
	for _, channel := range slices.SortedFunc(slices.Values(clip.Channels), byLabel) {
		sampler := clip.Samplers[channel.Sampler]
		values := p.Values(sampler.Output)
		if channel.Target.Path == "rotation" {
			values = withoutSigns(values)
		}
		c.add("rig clip "+clip.Name+" times", p.Values(sampler.Input))
		c.add("rig clip "+clip.Name+" values", values)
	}
}

// withoutSigns replaces quaternions by products of their components, which q and -q share.
func withoutSigns(quaternions []float32) (products []float32) {
	for q := range slices.Chunk(quaternions, 4) {
		for i, component := range q {
			products = append(products, component*component, component*q[(i+1)%4])
		}
	}
	return products
}

// Match tells how the contents differ from a fingerprint of the corpus, which may cover less.
// That has, for each list of numbers, their count, their largest magnitude and their checksum.
func (c Contents) Match(fingerprint []byte) error {
	var want struct {
		Names  map[string]string
		Series map[string][3]float64
	}
	problems := []error{json.Unmarshal(fingerprint, &want)}
	for _, key := range slices.Sorted(maps.Keys(want.Names)) {
		if got := abridge(c.Names[key]); got != want.Names[key] {
			problems = append(problems, fmt.Errorf("%s are %q, want %q", key, got, want.Names[key]))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(want.Series)) {
		got, series := c.Numbers[key], want.Series[key]
		if sum := checksum(got); len(got) != int(series[0]) || math.Abs(sum-series[2]) > tolerance(key, series) {
			problems = append(problems, fmt.Errorf("%s has %d numbers with checksum %g, want %g with %g", key, len(got), sum, series[0], series[2]))
		}
	}
	return errors.Join(problems...)
}

func abridge(names []string) string {
	joined := strings.Join(names, ",")
	if len(joined) <= 100 {
		return joined
	}
	sum := sha256.Sum256([]byte(joined))
	return fmt.Sprintf("%.60s... (%d names, digest %x)", joined, len(names), sum[:4])
}

// checksum weights the numbers by a linear congruential sequence, so that it tolerates rounding but no mix-up.
func checksum(values []float32) (sum float64) {
	random := uint32(1)
	for _, value := range values {
		random = 1664525*random + 1013904223
		weight := 0.5 + float64(uint16(random>>8))/(1<<16)
		if random < 1<<31 {
			weight = -weight
		}
		sum += weight * float64(value)
	}
	return sum
}

func tolerance(key string, series [3]float64) float64 {
	rounding := 1e-6 * math.Sqrt(series[0]) * max(series[1], 1)
	switch {
	case strings.Contains(key, " JOINTS_"), strings.HasSuffix(key, " indices"):
		return 0.001
	case strings.HasPrefix(key, "rig "):
		return 100 * rounding
	}
	return rounding
}
