package kraken

import "xfmount/internal/fault"

func damaged(cause string) error {
	return fault.Malformedf("compressed data is damaged: %s", cause)
}

var (
	errShort     = damaged("it is cut short")
	errTrailing  = damaged("bytes are left over")
	errBlock     = damaged("bad block header")
	errChunk     = damaged("bad chunk header")
	errArray     = damaged("bad array header")
	errHuffman   = damaged("bad Huffman code")
	errTANS      = damaged("bad tANS code")
	errRunLength = damaged("bad run-length array")
	errComposite = damaged("bad composite array")
	errExtraBits = damaged("bad distances or lengths")
	errDistance  = damaged("a match starts outside the data")
	errCommands  = damaged("the commands do not fit their chunk")

	errNesting = fault.OverLimitf("compressed data nests arrays more than %d deep", maxNesting)
	errScratch = fault.OverLimitf("a chunk of compressed data needs more than %d bytes of scratch memory", scratchSize)

	errExcessBytes = fault.Unsupportedf("compressed data uses Kraken's excess-bytes variant, which xfmount cannot read")
)

func unsupportedCodec(codec byte) error {
	switch codec {
	case codecLZNA:
		return fault.Unsupportedf("data is compressed with Oodle's old LZNA codec, which xfmount cannot read")
	case codecBitKnit:
		return fault.Unsupportedf("data is compressed with Oodle's old BitKnit codec, which xfmount cannot read")
	}
	return fault.Unsupportedf("data is compressed with Oodle codec %d, which xfmount cannot read", codec)
}
