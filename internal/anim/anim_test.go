package anim_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"xfmount/compression"
	"xfmount/internal/anim"
	"xfmount/internal/cr2w"
	"xfmount/internal/gltf"
	"xfmount/internal/gltf/gltftest"
)

const (
	rigPath = `test\body.rig`
	half    = math.Sqrt2 / 2
	// The bits of a key's id.
	rotates, scales, negative = 1 << 13, 2 << 13, 1 << 15
)

func floats(class string, names []string, values []float32) *cr2w.Value {
	v := cr2w.Struct(class)
	for i, f := range values {
		v.Set(names[i], cr2w.Float(f))
	}
	return v
}

func vector(values ...float32) *cr2w.Value {
	return floats(fmt.Sprint("Vector", len(values)), []string{"X", "Y", "Z", "W"}, values)
}

func quaternion(values ...float32) *cr2w.Value {
	return floats("Quaternion", []string{"i", "j", "k", "r"}, values)
}

// pack lays out ints as 16 bits and floats as 32.
func pack(values ...any) (data []byte) {
	for _, v := range values {
		switch v := v.(type) {
		case int:
			data = binary.LittleEndian.AppendUint16(data, uint16(v))
		case float64:
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
		}
	}
	return data
}

func save(t testing.TB, root *cr2w.Value) []byte {
	t.Helper()
	data, err := cr2w.New(root).Save(compression.Fast)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// testRig has Root and its child Arm, which is a metre above it and turned left by a quarter.
func testRig(t testing.TB) []byte {
	pose := func(height, turn, rest float32) *cr2w.Value {
		return cr2w.Struct("QsTransform").
			Set("Translation", vector(0, 0, height, 0)).Set("Rotation", quaternion(0, 0, turn, rest)).Set("Scale", vector(1, 1, 1, 1))
	}
	return save(t, cr2w.Struct(anim.RigClass).Set("boneNames", cr2w.Array("CName", cr2w.Name("Root"), cr2w.Name("Arm"))).
		Set("boneParentIndexes", cr2w.Array("Int16", cr2w.Int16(-1), cr2w.Int16(0))).
		Set("boneTransforms", cr2w.Array("QsTransform", pose(0, 0, 1), pose(1, half, half))))
}

func keyBuffer(class string, counts map[string]uint32, data []byte) *cr2w.Value {
	buffer := cr2w.Struct(class).Set("duration", cr2w.Float(2))
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		buffer.Set(name, cr2w.Uint32(counts[name]))
	}
	return buffer.Set("defferedBuffer", cr2w.DeferredBuffer(data, 0))
}

// compressed has keys out of order, two at one time, a constant that moving keys overrule, and an extra joint.
func compressed() *cr2w.Value {
	return keyBuffer("animAnimationBufferCompressed", map[string]uint32{
		"numJoints": 3, "numExtraJoints": 1, "numAnimKeys": 1, "numAnimKeysRaw": 4, "numConstAnimKeys": 2, "numTrackKeys": 1, "numConstTrackKeys": 1,
	}, pack(
		0, 1|rotates|negative, 32768, 32768, 50501,
		65535, 1, 1., 2., 3., 0, 1, 9., 9., 9., 0, 1, 0., 0., 0., 0, 2, 7., 7., 7.,
		1, 0, 5., 5., 5., 0|scales, 65535, 1., 2., 3.,
		65535, 4, 0.5, 6, 0, 0.25))
}

// simd has two frames of five joints, the last an extra one. Joint 1 moves and turns, and joint 0 is fixed.
func simd(bits int) *cr2w.Value {
	var data []byte
	const frames, joints = 2, 8
	if bits == 0 {
		group := func(z, w float64) []byte { return append(make([]byte, 32), pack(0., z, 0., 0., 1., w, 1., 1.)...) }
		data = slices.Concat(group(0, 1), group(0, 1), group(half, half), group(0, 1))
	} else {
		data = make([]byte, (frames*joints*3*bits+127)/128*16)
		for i := range frames * joints * 3 {
			stored := 0.0
			if i == joints*3+2*4+1 {
				stored = half / math.Sqrt(1+half)
			}
			for n, bit := int(math.Round((stored+1)/2*float64(int(1)<<bits-1))), i*bits; n > 0; n, bit = n>>1, bit+1 {
				data[bit/8] |= byte(n&1) << (bit % 8)
			}
		}
	}
	data = slices.Concat(data, make([]byte, 48), pack(1., 0., 0., 0., 2., 0., 0., 0., 3., 0., 0., 0.),
		pack(1., 1., 1., 0.), pack(0.5, 0., 0., 0., 0.75, 0., 0., 0.), pack(4., 5., 6., 0, 1, -1, -1, -1))
	return keyBuffer("animAnimationBufferSimd", map[string]uint32{
		"numFrames": frames, "numJoints": 5, "numExtraJoints": 1, "numTracks": 1, "quantizationBits": uint32(bits),
		"numTranslationsToCopy": 1, "numTranslationsToEvalAlignedToSimd": 4,
	}, data).Set("isScaleConstant", cr2w.Bool(true))
}

func clip(buffer *cr2w.Value) *cr2w.Value {
	return cr2w.Struct("animAnimation").Set("name", cr2w.Name("wave")).Set("animBuffer", cr2w.Handle("animIAnimationBuffer", buffer))
}

func testSet(t testing.TB, clips ...*cr2w.Value) []byte {
	entries := cr2w.Array("handle:animAnimSetEntry")
	for _, c := range clips {
		entries.Append(cr2w.Handle("animAnimSetEntry", cr2w.Struct("animAnimSetEntry").Set("animation", cr2w.Handle("animAnimation", c))))
	}
	return save(t, cr2w.Struct(anim.SetClass).Set("animations", entries).Set("rig", cr2w.Ref("animRig", rigPath)))
}

// export converts a set with its root motion. A nil rig is missing.
func export(set, rig []byte) (glb *gltf.File, warnings string, err error) {
	file, err := cr2w.Parse(set)
	if err != nil {
		return nil, "", err
	}
	glb, err = anim.ExportSet(file, anim.Options{
		RootMotion: true,
		Warn:       func(format string, args ...any) { warnings += fmt.Sprintf(format, args...) },
		Open: func(string) (*cr2w.File, error) {
			if rig == nil {
				return nil, fs.ErrNotExist
			}
			return cr2w.Parse(rig)
		},
	})
	return glb, warnings, err
}

// wantClip compares channels, each given as its times and then its values, and parts of the extras.
func wantClip(t *testing.T, c *cr2w.Value, want map[string][]float32, extras ...string) {
	t.Helper()
	file, _, err := export(testSet(t, c), testRig(t))
	if err != nil {
		t.Fatal(err)
	}
	glb, got := gltftest.Parse(t, file.Bytes()), map[string][]float32{}
	animation := glb.Animations[0]
	for _, channel := range animation.Channels {
		sampler := animation.Samplers[channel.Sampler]
		label := strings.Join([]string{glb.Nodes[channel.Target.Node].Name, channel.Target.Path, sampler.Interpolation}, " ")
		got[label] = append(glb.Values(sampler.Input), glb.Values(sampler.Output)...)
	}
	for label, values := range want {
		if !slices.EqualFunc(got[label], values, func(a, b float32) bool { return max(a-b, b-a) < 0.002 }) {
			t.Errorf("%s is %v, want %v", label, got[label], values)
		}
	}
	for _, text := range extras {
		if !strings.Contains(string(animation.Extras), text) {
			t.Errorf("the extras %s lack %s", animation.Extras, text)
		}
	}
}

func TestCompressedClip(t *testing.T) {
	wantClip(t, clip(compressed()), map[string][]float32{
		"Arm translation LINEAR":       {0, 2, 0, 0, 0, 1, 3, -2},
		"Arm rotation LINEAR":          {0, 0, half, 0, -half},
		"Root scale STEP":              {2, 1, 3, 2},
		"joint_002 translation LINEAR": nil,
	}, `"trackKeys":[{"trackIndex":4,"time":2,"value":0.5}]`, `"constTrackKeys":[{"trackIndex":6,"time":0,"value":0.25}]`,
		`"numExtraJoints":1`, `"rootMotionType":"None"`, `"frameClampingEndFrame":-1`, `"animEvents":null`)
}

func TestAdditiveClipIncludesTheRestPose(t *testing.T) {
	wantClip(t, clip(compressed()).Set("animationType", cr2w.Enum("animAnimationType", "Additive")), map[string][]float32{
		"Arm translation LINEAR": {0, 2, 0, 1, 0, 1, 4, -2},
		"Arm rotation LINEAR":    {0, 0, 0, 0, -1},
	})
}

func TestSIMDClip(t *testing.T) {
	for _, bits := range []int{0, 11, 16} {
		wantClip(t, clip(simd(bits)), map[string][]float32{
			"Root translation LINEAR": {0, 2, 4, 6, -5, 4, 6, -5},
			"Arm translation LINEAR":  {0, 2, 0, 0, 0, 1, 3, -2},
			"Arm rotation LINEAR":     {0, 2, 0, 0, 0, 1, 0, half, 0, half},
			"joint_003 scale LINEAR":  {0, 2, 1, 1, 1, 1, 1, 1},
		}, `{"trackIndex":0,"time":2,"value":0.75}`, fmt.Sprintf(`"simdQuantizationBits":%d`, bits))
	}
}

// motions all take three seconds to move to (1, 2, 0) and turn left by a quarter.
func motions() (clips []*cr2w.Value) {
	add := func(kind string) *cr2w.Value {
		motion := cr2w.Struct("anim"+kind+"MotionExtraction").Set("duration", cr2w.Float(3))
		clips = append(clips, clip(compressed()).Set("motionExtraction", cr2w.Handle("animIMotionExtraction", motion)))
		return motion
	}
	bytes := func(values ...any) *cr2w.Value {
		list := cr2w.Array("Uint8")
		for _, b := range pack(values...) {
			list.Append(cr2w.Uint8(b))
		}
		return list
	}
	times := func() *cr2w.Value { return cr2w.Array("Float", cr2w.Float(0), cr2w.Float(3)) }
	add("SplineCompressed").Set("posKeysData", bytes(0, 0, 0., 0., 0., 65535, 0, 1., 2., 0.)).
		Set("rotKeysData", bytes(0, rotates, 0., 0., 0., 65535, rotates, 0., 0., half/math.Sqrt(1+half)))
	add("LinearCompressed").Set("posTime", times()).Set("posFrames", cr2w.Array("Vector3", vector(0, 0, 0), vector(1, 2, 0))).
		Set("rotTime", times()).Set("rotFrames", cr2w.Array("Quaternion", quaternion(), quaternion(0, 0, half, half)))
	add("PlaneUncompressed").Set("frames", cr2w.Array("Vector3", vector(0, 0, 0), vector(1, 2, 90)))
	add("Uncompressed").Set("frames", cr2w.Array("Vector4", vector(0, 0, 0, 0), vector(1, 2, 0, 90)))
	add("UncompressedAllAngles").Set("frames", cr2w.Array("Transform", cr2w.Struct("Transform"),
		cr2w.Struct("Transform").Set("position", vector(1, 2, 0, 0)).Set("orientation", quaternion(0, 0, half, half))))
	return clips
}

func TestRootMotionReplacesTheFirstJoint(t *testing.T) {
	for _, c := range motions() {
		wantClip(t, c, map[string][]float32{
			"Root translation LINEAR": {0, 3, 0, 0, 0, 1, 0, -2},
			"Root rotation LINEAR":    {0, 3, 0, 0, 0, 1, 0, half, 0, half},
			"Root scale STEP":         nil,
		}, `"rootMotionType":"Transform`)
	}
}

func everyKind(t testing.TB) []byte {
	return testSet(t, append(motions(), clip(simd(0)), clip(simd(11)), clip(nil))...)
}

func TestSetsAreValidWithAndWithoutTheRig(t *testing.T) {
	validate := gltftest.Validator(t)
	for firstJoint, rig := range map[string][]byte{"Root": testRig(t), "joint_000": nil} {
		glb, warnings, err := export(everyKind(t), rig)
		if err != nil {
			t.Fatal(err)
		}
		validate(firstJoint, glb.Bytes())
		if got := gltftest.Parse(t, glb.Bytes()).Nodes[1].Name; got != firstJoint || !strings.Contains(warnings, rigPath) {
			t.Errorf("the first joint is %s, want %s; the warnings %q should name the rig", got, firstJoint, warnings)
		}
	}
}

func TestRig(t *testing.T) {
	file, err := cr2w.Parse(testRig(t))
	if err != nil {
		t.Fatal(err)
	}
	content, err := anim.ExportRig(file, "test/body.rig")
	if err != nil {
		t.Fatal(err)
	}
	glb := gltftest.Parse(t, content.Bytes())
	if tip := glb.World(2).Point([3]float32{1, 0, 0}); math.Abs(float64(tip[0])) > 1e-6 || tip[1] != 1 || tip[2] != -1 {
		t.Errorf("the arm points at %v, want (0, 1, -1)", tip)
	}
	path, _ := json.Marshal(rigPath)
	want := `{"rigPath":` + string(path) + `,"boneNames":["Root","Arm"],"boneParentIndexes":[-1,0],"trackNames":[]}`
	if got := string(glb.Skins[0].Extras); got != want {
		t.Errorf("the skin's extras are %s, want %s", got, want)
	}
}

func TestDamageNamesTheClip(t *testing.T) {
	address := cr2w.Struct("animAnimDataAddress").Set("unkIndex", cr2w.Uint32(3))
	for want, buffer := range map[string]*cr2w.Value{
		"too few":           compressed().Set("numAnimKeys", cr2w.Uint32(math.MaxUint32)),
		"moves no":          keyBuffer("animAnimationBufferCompressed", map[string]uint32{"numAnimKeys": 1}, pack(0, rotates|scales, 0, 0, 0)),
		"data chunk 3 of 0": compressed().Set("defferedBuffer", nil).Set("dataAddress", address),
		"17 bits":           simd(17),
		"more than":         simd(0).Set("numFrames", cr2w.Uint32(math.MaxUint32)),
	} {
		if _, _, err := export(testSet(t, clip(buffer)), nil); !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(err.Error(), "wave") {
			t.Errorf("got %v, want a refusal of the clip with %q", err, want)
		}
	}
}

func FuzzExport(f *testing.F) {
	f.Add(everyKind(f), testRig(f))
	f.Add(testSet(f, clip(compressed())), []byte{})
	f.Fuzz(func(t *testing.T, set, rig []byte) {
		if glb, _, err := export(set, rig); err == nil && glb.Size() < 1<<22 {
			gltftest.Parse(t, glb.Bytes()).Contents()
		}
	})
}
