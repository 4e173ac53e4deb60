package jsonimport

import (
	"strings"

	"xfmount/internal/cr2w"
)

// Some properties say how a buffer of the same object is laid out. Changing one
// alone would leave a resource that cannot be read.

// countedBuffer returns the buffer from whose content saving works a property out, if there is one.
func countedBuffer(class, property string) string {
	switch {
	case class == "meshMeshMaterialBuffer" && property == "rawDataHeaders":
		return "rawData"
	case class == "worldFoliageCompiledResource" && (property == "populationCount" || property == "bucketCount"):
		return "dataBuffer"
	case (class == "worldCollisionNode" || class == "worldFoliageDestructionNode") && strings.HasPrefix(property, "num"):
		return "compiledData"
	}
	return ""
}

// isWorkedOut reports whether an edit of a member of d is to be passed over, since the buffer decides it.
func (p *patcher) isWorkedOut(d, part *delta, class string) bool {
	buffer := countedBuffer(class, part.key())
	if buffer == "" || p.doc.shapeOf(p.editedBody(d).Get(buffer)).form != bufferForm {
		return false
	}
	if len(d.parts) == 1 && part.edited.Exists() {
		p.warnf(part.edited, "this follows from %q, so editing it has no effect", buffer)
	}
	return true
}

// relayBuffers has an object's buffers written anew if a property that shapes them
// was edited. Saving then follows the property, or tells how the buffer disagrees.
func relayBuffers(d *delta, owner *cr2w.Value) {
	switch owner.Class() {
	case "animFacialSetup":
		if d.member("info") == nil && d.member("posesInfo") == nil {
			return
		}
	case "worldStreamingSector":
		if d.member("version") == nil {
			return
		}
	default:
		return
	}
	for _, v := range owner.Fields() {
		if data, _ := v.DataErr(); data != nil {
			v.SetData(v.Format(), data)
		}
	}
}
