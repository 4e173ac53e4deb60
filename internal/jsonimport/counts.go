package jsonimport

import (
	"strings"

	"xfmount/internal/cr2w"
)

// Some properties must agree with other parts of their object. Changing one alone
// would leave a resource that is wrong or cannot be read.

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

// checkTable warns of an edit to only one of the two copies that a .csv stores of its cells.
func (p *patcher) checkTable(d *delta, class string) {
	if class != "C2dArray" {
		return
	}
	body := p.editedBody(d)
	for _, keys := range [][2]string{{"headers", "compiledHeaders"}, {"data", "compiledData"}} {
		edited := d.member(keys[0]) != nil || d.member(keys[1]) != nil
		if edited && !p.doc.same(body.Get(keys[0]), body.Get(keys[1])) {
			p.warnf(body, "%q and %q now differ; the resource stores both, so make each edit in both", keys[0], keys[1])
		}
	}
}
