package anim

import (
	"encoding/json"
	"strings"

	"xfmount/internal/cr2w"
	"xfmount/internal/fault"
	"xfmount/internal/gltf"
)

type rig struct {
	bones      []bone
	trackNames []string
}

type bone struct {
	name string
	// parent is as stored. Only an earlier bone counts, which rules out cycles.
	parent int
	rest   pose
}

func readRig(file *cr2w.File) (*rig, error) {
	root := file.Root()
	if root.Class() != RigClass {
		return nil, fault.Malformedf("it is a %s, not a rig", root.Class())
	}
	names, parents, poses := root.Field("boneNames"), root.Field("boneParentIndexes"), root.Field("boneTransforms")
	switch count := names.Len(); {
	case file.Err() != nil:
		return nil, file.Err()
	case count > maxJoints:
		return nil, fault.OverLimitf("the rig has %d bones; the limit is %d", count, maxJoints)
	case parents.Len() != count || poses.Len() != count:
		return nil, fault.Malformedf("the rig has %d bones, %d parents and %d poses", count, parents.Len(), poses.Len())
	case root.Field("aPoseLS").Len() == count: // the pose in which bodies are modelled
		poses = root.Field("aPoseLS")
	}
	r, nameBytes := &rig{}, 0
	for i, name := range names.Items() {
		r.bones = append(r.bones, bone{name.Text("None"), int(parents.Index(i).Int(-1)), readPose(poses.Index(i))})
		nameBytes += len(r.bones[i].name)
	}
	for i, name := range root.Field("trackNames").Items() {
		r.trackNames = append(r.trackNames, name.Text("None"))
		nameBytes += len(r.trackNames[i])
	}
	if nameBytes > maxNameBytes {
		return nil, fault.OverLimitf("the rig's names take more than %d MiB", maxNameBytes>>20)
	}
	return r, file.Err()
}

func readPose(transform *cr2w.Value) pose {
	return pose{
		translation.toGLTF(readVector(transform.Field("Translation"), 0)),
		rotation.toGLTF(readQuaternion(transform.Field("Rotation"))),
		scale.toGLTF(readVector(transform.Field("Scale"), 1)),
	}
}

type skinExtras struct {
	RigPath           string   `json:"rigPath"`
	BoneNames         []string `json:"boneNames"`
	BoneParentIndexes []int    `json:"boneParentIndexes"`
	TrackNames        []string `json:"trackNames"`
}

// nodeOf gives a joint's node. The armature comes first.
func nodeOf(joint int) int { return joint + 1 }

// addTo adds the armature, the bones and their skin to an empty GLB.
func (r *rig) addTo(b *gltf.Builder, path string) error {
	armature := b.AddRoot(gltf.Node{Name: "Armature"})
	if len(r.bones) == 0 {
		return nil
	}
	extras := skinExtras{RigPath: strings.ReplaceAll(path, "/", `\`), TrackNames: append([]string{}, r.trackNames...)}
	skin := gltf.Skin{Name: "Armature"}
	world, inverses := make([]gltf.Matrix, len(r.bones)), make([]gltf.Matrix, len(r.bones))
	for i, bone := range r.bones {
		node, parent := bone.node(), armature
		if world[i] = node.Local(); bone.parent >= 0 && bone.parent < i {
			world[i], parent = world[bone.parent].Mul(world[i]), nodeOf(bone.parent)
		}
		inverses[i], _ = world[i].Inverse()
		skin.Joints = append(skin.Joints, gltf.Append(&b.Nodes, node))
		b.Nodes[parent].Children = append(b.Nodes[parent].Children, nodeOf(i))
		extras.BoneNames, extras.BoneParentIndexes = append(extras.BoneNames, bone.name), append(extras.BoneParentIndexes, bone.parent)
	}
	var err error
	skin.InverseBindMatrices = new(b.AddData(gltf.Matrices(inverses)))
	skin.Extras, err = json.Marshal(extras)
	b.Skins = append(b.Skins, skin)
	return err
}

func (b bone) node() gltf.Node {
	return gltf.Node{
		Name:        b.name,
		Translation: (*[3]float32)(b.rest[translation][:]),
		Rotation:    (*[4]float32)(&b.rest[rotation]),
		Scale:       (*[3]float32)(b.rest[scale][:]),
	}
}
